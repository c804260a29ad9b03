"""The words by which assessment tables are told from others. Match them against `fold(text)`."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache


def fold(text: str) -> str:
    """Lower the case and drop Latin accents."""
    text = text.lower()
    if text.isascii():
        return text
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", letters).replace("ı", "i")


def _words(words: str, anywhere: str = "") -> re.Pattern[str]:
    """A word may take a plural; `*` stands for any ending and `_` for a space or hyphen.

    `anywhere` is for compounds, and scripts without spaces.
    """
    whole = "|".join(words.split()).replace("*", r"\w*").replace("_", "[ -]?")
    return re.compile("|".join([rf"\b(?:{whole})(?:e?s)?(?![^\W\d])", *anywhere.split()]))


# Names that hardly occur outside a course.
COURSEWORK = _words(
    """exam examen* examination exame esame quiz* mid_term mid_sem* prelim home_work hw assignment course_work
    problem_set p_set essay participation attendance viva thesis dissertation capstone assessment
    final_(?:project|paper|test|report) term_(?:paper|project|test) class_test lab_report i?clicker
    ^final$ ^labs$ (?:research|response)_paper programming_project
    devoir partiel intra travaux controle_continu parcial* tarea participacion asistencia prova participacao
    hausarbeit hausaufgabe* referat tentamen toets opdracht* odev* vize kolokwium egzamin*
    zkouska (?:giua|cuoi)_k[yi] chuyen_can inlamning* \\w*tenta eksamen tentti
    uts uas ujian tugas kuis kehadiran экзамен* зачет* контрольн* домашн* коллоквиум*""",
    "klausur prufung sinav "
    "考试 考試 作业 作業 期末 期中 测验 測驗 出席 試験 レポート 課題 시험 과제 고사 출석",
)
# Names that a task may have, and so may much else.
TASK = _words(
    """test final project lab laborator* report presentation paper portfolio exercise tutorial workshop
    practical task reflect* journal discussion reading review proposal poster case_stud* milestone response
    critique debate memo blog oral recitation worksheet engagement writing deliverable activit* submission
    bibliography survey seminar projet travail rapport expose tp trabajo* practica* proyecto prueba informe
    exposicion trabalho* projeto teste progetto relazione projekt* ubung* vortrag verslag
    write_up professionalism preparation studio forum sprint check_point (?:mp|pa|ps)\\d\\d?
    proje лабораторн*""",
    "报告 報告 实验 平时 平時 テスト 発表 발표",
)
# Names from rubrics, workloads and penalties.
NOT_TASK = _words(
    """correctness style clarity quality organi[sz]ation grammar spelling formatting originality creativity
    completeness accuracy content structure introduction conclusion abstract references citations delivery
    documentation functionality readability coherence argument mechanics methodology results
    lecture self_study (?:private|independent|guided)_(?:study|learning) contact_hours
    absence question problem_\\d+ q\\d+ excellent good satisfactory poor"""
)
# Names that are levels of performance, or outcomes, even if they mention a task.
LEVEL = _words(
    r"""late missed missing unexcused penalt* deduct* ^no(?=\s) ^some not_(?:done|submitted|attempted) partly
    never rarely always ^\d+\s?%.* ^c?lo\s?\d+"""
)
GRADE = re.compile(
    r"(?:grade )?(?:[a-f][-+−–]?|hd|di|cr|p|pass|fail|credit|(?:high )?distinction|merit)(?: ?[(:=/].*)?"
)
TOTAL = _words(
    "total* sub_total sum overall gesamt* summe totaal toplam jumlah suma soma razem итого всего",
    "合计 合計 总计 總計 总评 합계",
)
BONUS = _words("bonus extra_credit optional additional")

ABOUT_ASSESSMENT = _words(
    """assess* grading grade graded evaluat* evaluacion* avaliac* valutazione marking course_work
    course_requirement bewertung* benotung beoordeling toetsing degerlendirme penilaian calificacion*
    đanh_gia""",
    "prufung leistungsnachweis 考核 成绩 成績 评分 評量 評価 평가 оцен",
)
ABOUT_UNIT = _words(
    r"syllab* outline course unit_guide handbook cours curso lehrveranstaltung ^grading(?=\s[-–—|·])"
)
ABOUT_RUBRIC = _words("rubric* criteri* critere kriteri* marking_guide bareme")
ABOUT_RESIT = _words("re_assessment re_sit referral repeat")
ABOUT_OTHER = _words("workload penalt* late statistics gradebook example (?:your|my)_(?:grade|mark|result)")
ABOUT_ONE_TASK = re.compile(
    r"\b(?:assignment|homework|hw|lab|project|problem set|milestone|exam|quiz) ?#?\d\d?\b"
    r"|\b(?:final|term|course) (?:project|paper)\b"
)
ATTAINED = _words("^earned ^(?:your|my)_(?:mark|score|grade)$ (?:mark|score|point)s?_(?:obtained|achieved)")
POINTS = _words("point pt mark punkt* punto ponto punti puntaje poin балл*", "分值 配点")


@lru_cache(maxsize=4096)
def names_a_task(name: str) -> bool:
    return bool(COURSEWORK.search(folded := fold(name)) or TASK.search(folded))


class Role(Enum):
    """What a header says that its column holds."""

    HURDLE = auto()
    GROUP = auto()
    OTHER = auto()
    WEIGHT = auto()
    DUE = auto()
    VALUE = auto()  # May be a weight: "Points", "%".
    DATE = auto()  # May be a due date: "Date", "Week".
    TYPE = auto()
    DESCRIPTION = auto()
    NAME = auto()


_OF_GRADE = r"(?:%|percent(?:age)?|proportion|share|portion)_(?:of|towards?)_(?:the_|your_)?"
_ROLES = (
    (Role.HURDLE, _words("hurdle must_pass mandatory_pass")),
    (Role.GROUP, re.compile(r"^group(?: ?work| assessment| task)?\??$|group.*indiv|indiv.*(?:group|team)")),
    # These overrule what follows, as in "Feedback due" and "Credit weighting".
    (
        Role.OTHER,
        _words(
            """workload ects credit_(?:point|value|weight*) feedback late each per(?!_(?:cent|category))
            earned obtained achieved received mean median (?<!final\\s)(?<!course\\s)average avg
            penalt* deduct*"""
        ),
    ),
    (
        Role.WEIGHT,
        _words(
            f"""weigh* worth contribution {_OF_GRADE}(?:final|course|total|overall|grade|mark|module|unit)
            of_(?:final|course|total|overall)_(?:grade|mark) grade_percent* pondera* poids peso gewicht*
            trong_so weging vikt vekt waga vaha bobot agirlik* katki* вес""",
            "权重 權重 比重 比例 占比 配分 割合 비율 비중",
        ),
    ),
    (
        Role.DUE,
        _words(
            "due deadline hand_in submission_date echeance remise entrega abgabe* frist scadenza prazo срок",
            "截止 締切 마감",
        ),
    ),
    (
        Role.OTHER,
        _words(
            """hour duration length credits release* assigned out$ start* open* return* outcome objective
            c?lo pass* min minimum threshold qualifying students your_score range letter price cost progress
            complet(?:ion|ed)$ rate quantity count number(?!_of_(?:point|mark)) no\\.?$ heures horas stunden
            result sayi* adet"""
        ),
    ),
    (
        Role.VALUE,
        re.compile(
            f"%|{POINTS.pattern}|"
            + _words(
                """percent* pct value grade score total share proportion credit pourcentage valeur porcent*
                ^max(?:imum)?$ valor prozent anteil andel yuzde* persen*""",
                "百分比",
            ).pattern
        ),
    ),
    (
        Role.DATE,
        _words(
            """date when week timing schedule datum termin fecha data semaine semana tarih
            cuando quando quand wann""",
            "日期",
        ),
    ),
    (Role.TYPE, _words("type category kind form format mode method tipo art")),
    (Role.DESCRIPTION, _words("description detail descripcion descricao beschreibung")),
    (
        Role.NAME,
        _words(
            """name title task item component element activity assessment assignment deliverable requirement
            work course_work evaluation evaluacion avaliacao epreuve activite actividad atividade nom titre
            nombre componente leistung onderdeel komponen""",
            "项目 項目 항목",
        ),
    ),
)


@lru_cache(maxsize=4096)
def role_of(header: str) -> Role | None:
    """Return what a header cell announces, if anything."""
    if len(header) > 70:
        return None
    text = fold(header).rstrip(" :*")
    return next((role for role, pattern in _ROLES if pattern.search(text)), None)
