"""The words by which a scheme is told from other tables and lists. Match them against `fold(text)`."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache

from crawler_project.lazy_regex import lazy_regex

_SPACED_OUT = lazy_regex(r"(?<=\b[\u4e00-\ud7a3]) (?=[\u4e00-\ud7a3]\b)")


def fold(text: str) -> str:
    """Lower the case, drop Latin accents, and close up East Asian labels that are spaced out."""
    text = text.lower()
    if text.isascii():
        return text
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return _SPACED_OUT.sub("", unicodedata.normalize("NFC", letters).replace("ı", "i"))


def any_of(words: str, anywhere: str = "") -> re.Pattern[str]:
    """A word may take a plural; `*` stands for any ending and `_` for a space or hyphen.

    `anywhere` is for compounds, and scripts without spaces.
    """
    whole = "|".join(words.split()).replace("*", r"\w*").replace("_", "[ -]?")
    return re.compile("|".join([rf"\b(?:{whole})(?:e?s)?(?![^\W\d])", *anywhere.split()]))


# Names that hardly occur outside a course.
COURSEWORK = any_of(
    """exam examen* examination exame esame quiz* mid_term mid_sem* prelim home_work hw assignment course_work
    end_sem* sessional
    problem_set p_set essay participation attendance viva thesis dissertation capstone assessment
    final_(?:project|paper|test|report) term_(?:paper|project|test) class_test lab_report i?clicker
    ^final$ ^labs$ (?:research|response)_paper programming_project
    (?:projet|projeto|proyecto|trabajo|trabalho|travail)_final
    devoir partiel intra travaux controle_continu parcial* tarea participacion asistencia prova participacao
    hausarbeit hausaufgabe* referat tentamen toets opdracht* odev* vize kolokwium egzamin*
    zkouska (?:giua|cuoi)_k[yi] chuyen_can inlamning* \\w*tenta eksamen tentti
    uts uas ujian tugas kuis kehadiran экзамен* зачет* контрольн* домашн* коллоквиум*""",
    "klausur prufung sinav מבחן בוחן בחינה آزمون امتحان اختبار สอบ "
    "考试 考試 作业 作業 期末 期中 测验 測驗 出席 試験 レポート 課題 시험 과제 고사 출석",
)
# Names that a task may have, and so may much else.
TASK = any_of(
    """test final project lab laborator* report presentation paper portfolio exercise tutorial workshop
    practical task reflect* journal discussion reading review proposal poster case_stud* milestone response
    critique debate memo blog oral recitation worksheet engagement writing deliverable activit* submission
    bibliography survey seminar projet travail rapport expose tp trabajo* practica* proyecto prueba informe
    reporte exposicion trabalho* projeto teste progetto relazione projekt* ubung* vortrag verslag
    demo defen[cs]e scrib* practicum interrogacion* corte soutenance
    write_up professionalism preparation studio forum sprint check_point (?:mp|pa|ps|p|a)\\d\\d?
    proje лабораторн* exercice exercicio ejercicio controle? taller* atividade* actividad* lectura
    presentacion* apresentac* prasentation* laboratoire entrega* ensayo class_work
    treball exercici participacio aktivit* testu prace""",
    "报告 報告 项目 参与 实验 平时 平時 テスト 発表 演習 발표",
)
# Names from rubrics, workloads and penalties.
NOT_TASK = any_of(
    """correctness style clarity quality organi[sz]ation grammar spelling formatting originality creativity
    completeness accuracy content structure introduction conclusion abstract references citations delivery
    documentation functionality readability coherence argument mechanics methodology results
    lecture self_study (?:private|independent|guided)_(?:study|learning) contact_hours
    remember understand apply analy[sz]e evaluate create
    absence question problem_\\d+ q\\d+ excellent good satisfactory poor"""
)
# Names that are levels of performance, or outcomes, even if they mention a task.
LEVEL = any_of(
    r"""late missed missing unexcused penalt* deduct* ^no(?=\s) ^some not_(?:done|submitted|attempted) partly
    never rarely always ^\d+\s?%.* ^c?lo\s?\d+"""
)
GRADE = re.compile(
    r"(?:grade )?(?:[a-f][-+−–]?|hd|di|cr|p|pass|fail|credit|(?:high )?distinction|merit)(?: ?[(:=/].*)?"
)
TOTAL = any_of(
    """total* sub_total sum overall gesamt* summe totaal toplam jumlah suma soma razem celkem
    итого всего итоговая_оценка""",
    "合计 合計 总计 總計 总评 합계",
)
BONUS = any_of(r"(?<!with\s)(?:bonus|extra_credit|optional|additional)")

ABOUT_ASSESSMENT = any_of(
    """assess* grading grade graded evaluat* evaluacion* avaliac* valutazione marking course_work
    course_requirement marks_(?:distribution|breakdown) notation bewertung* benotung beoordeling toetsing
    degerlendirme penilaian calificacion* avaluacio qualificacio hodnoceni đanh_gia""",
    "prufung leistungsnachweis 考核 成绩 成績 评分 評量 評価 평가 оцен ציון ارزشیابی วัดผล",
)
ABOUT_UNIT = any_of(
    r"syllab* outline course unit_guide handbook cours curso lehrveranstaltung ^grading(?=\s[-–—|·])"
)
SYLLABUS = any_of(
    """syllab* (?:course|unit|subject|module)_(?:outline|guide|descriptor|specification) plan_de_cours
    silabo guia_docente plano_de_ensino studiehandleiding modulbeschreibung""",
    "教学大纲 課程大綱 シラバス 강의계획서",
)
# What a syllabus speaks of, each in several languages.
SYLLABUS_TOPICS = (
    SYLLABUS,
    any_of("office_hour consultation_(?:hour|time) horario sprechstunde* disponibilite", "答疑"),
    any_of(
        "instructor lecturer convenor coordinator profess?or* docente enseignant* dozent*", "教[师師員] 교수"
    ),
    any_of("pre_requisit* pre_req prealable voraussetzung*", "先修 선수"),
    any_of("text_book required_(?:text|reading) bibliogra(?:phie|fia) literatur", "教材 教科書 교재"),
    any_of("(?:learning|course)_(?:outcome|objective|goal) objetivo objectif lernziel*", "目[标標] 목표"),
    any_of("(?:course|unit|module|catalog*)_(?:description|overview|content) ementa contenido contenu"),
    any_of("academic_(?:integrity|honesty|dishonesty|misconduct) honou?r_code plagia* plagio"),
    any_of("disabilit* accommodation"),
    any_of("credit_(?:hour|point) credits ects credito carga_horaria", "[学學]分 単位 학점"),
    any_of("attendance asistencia frequencia", "考勤 出席 출석"),
)
ABOUT_RUBRIC = any_of("rubric* criteri* critere kriteri* marking_guide bareme")
# A resit, or what students sit who are excused from the coursework.
OTHER_SITTING = any_of(
    """(?:convocatoria|evaluacion|avaliacion|avaluacio)_(?:extraordinaria|unica|diferenciada) rattrapage
    segunda_convocatoria (?:seconde|deuxieme)_session epoca_(?:de_recurso|especial) herkansing""",
    "wiederholungsprufung 补考 補考 再試験",
)
ABOUT_RESIT = re.compile(f"{any_of('re_assessment re_sit referral repeat').pattern}|{OTHER_SITTING.pattern}")
ABOUT_OTHER = any_of("workload penalt* late statistics gradebook example (?:your|my)_(?:grade|mark|result)")
_ONE_PIECE = (
    "(?:project|paper|essay|report|presentation|assignment|homework|lab|exam|projet|proyecto|projeto)"
)
# A heading, or a lead-in, over the marking of one piece of work.
HEADS_ONE_TASK = re.compile(
    rf"^(?:[^\W\d]+ ){{0,2}}{_ONE_PIECE}"
    r"(?: ?#?\d\d?\b.*| (?:description|details|guidelines|grading|instructions|requirements))?\W*$"
    rf"|\b(?:the|this|your|each) (?:\w+ )?{_ONE_PIECE} "
    r"(?:grade|mark|(?:is|will be) (?:graded|marked|evaluated|assessed))"
    rf"|\bnot[ae] d(?:el|o|u) {_ONE_PIECE}\b"
)
# Tasks that are never a part of one piece of work.
WHOLE_TASK = any_of(
    "exam* quiz* mid_term home_work hw assignments problem_set attendance participation ^labs ^tests"
)
ABOUT_ONE_TASK = re.compile(
    r"\b(?:assignment|homework|hw|lab|project|problem set|milestone|exam|quiz) ?#?\d\d?\b"
    r"|\b(?:final|term|course) (?:project|paper)\b|^project [-–—|·]"
    r"|\b(?:project|paper|essay) (?:assignment|guidelines|instructions|specification)\b"
)
NUMBERED_TASK = re.compile(r"(?:assessment(?: task| item)?|task) ?#?\d\d?\b")
ATTAINED = any_of("^earned ^(?:your|my)_(?:mark|score|grade)$ (?:mark|score|point)s?_(?:obtained|achieved)")
POINTS = any_of("point pt mark punkt* punto ponto punti puntaje poin балл*", "分值 配点")


def is_plural(name: str) -> bool:
    return name.lower().endswith(("s", "work"))


def share_a_word(one: str, other: str) -> bool:
    """Compare stems, so that "Exams" and "final exam" share one."""
    stems = ({word[:4].rstrip("s") for word in re.findall(r"\w{3,}", fold(name))} for name in (one, other))
    return one == other or bool(set.intersection(*stems))


@lru_cache(maxsize=4096)
def names_a_task(name: str) -> bool:
    return bool(COURSEWORK.search(folded := fold(name)) or TASK.search(folded))


class ColumnRole(Enum):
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
    (ColumnRole.HURDLE, any_of("hurdle must_pass mandatory_pass")),
    (
        ColumnRole.GROUP,
        re.compile(r"^group(?: ?work| assessment| task)?\??$|group.*indiv|indiv.*(?:group|team)"),
    ),
    # These overrule what follows, as in "Feedback due" and "Credit weighting".
    (
        ColumnRole.OTHER,
        any_of(
            """workload ects credit_(?:point|value|weight*) feedback late each per(?!_(?:cent|category))
            earned obtained achieved received mean median (?<!final\\s)(?<!course\\s)average avg
            penalt* deduct*"""
        ),
    ),
    (
        ColumnRole.WEIGHT,
        any_of(
            f"""weigh* worth contribution {_OF_GRADE}(?:final|course|total|overall|grade|mark|module|unit)
            of_(?:final|course|total|overall)_(?:grade|mark) grade_percent* pondera* poids peso gewicht*
            trong_so weging vikt vekt waga vaha bobot agirlik* katki* вес""",
            "权重 權重 比重 比例 占比 配分 割合 비율 비중",
        ),
    ),
    (
        ColumnRole.DUE,
        any_of(
            "due deadline hand_in submission_date echeance remise entrega abgabe* frist scadenza prazo срок",
            "截止 締切 마감",
        ),
    ),
    (
        ColumnRole.OTHER,
        any_of(
            """hour duration length credits release* assigned out$ start* open* return* outcome objective
            c?lo pass* min minimum threshold qualifying students your_score range letter price cost progress
            complet(?:ion|ed)$ rate quantity count number(?!_of_(?:point|mark)) no\\.?$ heures horas stunden
            result sayi* adet"""
        ),
    ),
    (
        ColumnRole.VALUE,
        re.compile(
            f"%|{POINTS.pattern}|"
            + any_of(
                """percent* pct value grade score total share proportion credit pourcentage valeur porcent*
                ^max(?:imum)?$ valor prozent anteil andel yuzde* persen*""",
                "百分比",
            ).pattern
        ),
    ),
    (
        ColumnRole.DATE,
        any_of(
            """date when week timing schedule datum termin fecha data semaine semana tarih
            cuando quando quand wann""",
            "日期",
        ),
    ),
    (ColumnRole.TYPE, any_of("type category kind form format mode method tipo art")),
    (ColumnRole.DESCRIPTION, any_of("description detail descripcion descricao beschreibung")),
    (
        ColumnRole.NAME,
        any_of(
            """name title task item component element activity assessment assignment deliverable requirement
            work course_work evaluation evaluacion avaliacao epreuve activite actividad atividade nom titre
            nombre componente leistung onderdeel komponen""",
            "项目 項目 항목",
        ),
    ),
)


@lru_cache(maxsize=4096)
def role_of(header: str) -> ColumnRole | None:
    """Return what a header cell announces, if anything."""
    if len(header) > 70:
        return None
    text = fold(header).rstrip(" :*")
    return next((role for role, pattern in _ROLES if pattern.search(text)), None)
