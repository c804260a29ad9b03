"""The words around a name and a weight in running text. Match them against `fold(text)`."""

import re

from crawler_project.unitguide.vocabulary import any_of

#: Verbs and pronouns: words that make a line a sentence, and are in no name.
VERB = any_of(
    """is are was be been being will shall would should can must has have had count counted account worth
    contribut(?:e|ing) compris* constitut* represent(?:ing)? mak(?:e|ing) consist* includ* compos(?:e|ed)
    carr(?:y|ie|ying) come coming weigh weighted valued determin* based calculated computed divided derived
    assessed evaluated earn receive give get follow you we it they there this these that which
    est sont sera seront vaut valent vaudra compte(?:nt|ra|ront) repose
    seran son tiene(?:n)? supon(?:e|en|dra|dran) vale* valdra* tendra* equivale* correspond* sao serao
    ist sind wird werden zahl(?:t|en) besteht geh(?:t|en) setzt telt"""
)
#: Articles and prepositions, which end one noun phrase and start the next.
PHRASE_START = any_of(
    """the an? your their our its each on by via through for from with as toward into over throughout
    l[ea] un[ea]? el lo par pour por para com con sur der die das den dem eine?[mnr]? aus fur mit zu[rm]?
    het een"""
)
#: Words that may be inside a name, but not at its ends.
LINK = any_of(
    """and or of in to at up also then while plus together collectively combined altogether about around
    roughly approx* totall?ing max maximum counting accounting remaining remainder rest another other further
    so but only both respectively valor et ou qui de du al y e o em en und sowie van"""
)
NUMBERS = {
    word: number
    for spelt in (
        "two three four five six seven eight nine ten eleven twelve",
        "deux trois quatre cinq",
        "dos tres cuatro cinco",
    )
    for number, word in enumerate(spelt.split(), 2)
}

#: A scheme is headed by words of these two kinds alone, as in "Course grade breakdown".
HEADING_NOUN = any_of(
    """assessment grading grade mark marking evaluation evaluacion avaliacao bewertung benotung not[ae]
    requirement component breakdown distribution weight weighting scheme polic(?:y|ie) criteria summary
    structure percentage procedure plan system calculation follows following method""",
    "^(?:成绩|成績|考核|评定|方式|評価|方法|평가|방법)+$",
)
HEADING_QUALIFIER = any_of(
    "course class unit module overall total student basis mode means type form tentative approximate of and"
)

_WHOLE = r"(?:(?:final|total|overall|course|class|semester|term|module|unit|letter)\s)*"
#: What a weight is a part of: "of your final grade". It is matched against text as printed.
THE_GRADE = re.compile(
    rf"""(?:\b(?:of|towards?|to)\s)? (?:\b(?:the|your|their|a\sstudent.s)\s)?
        \b{_WHOLE} (?:grades?|scores?|mark)\b(?!\s\d)
    | (?<!\bend.) \bof\s (?:the\s|your\s)? {_WHOLE}
        (?:total|course|assessment|average|evaluation|marks|points)\b
    | \b(?:d[ea]\s)? (?:la\s)? (?:not[ae]|calificaci[oó]n|m[eé]dia) \s(?:final|global)e?\b
    | \b(?:der\s|die\s)? (?:gesamt|end|modul)note\b
    | ,?[约共各]?占 (?:[总總]?(?:成绩|成績|分|评)的?|比)?""",
    re.IGNORECASE | re.VERBOSE,
)
#: A line that may stand beside "Weight: 40%", under a task's title.
FIELD = re.compile(
    r"(?:due|deadline|date|submi\w+|length|type|format|word|duration|description|group|learning)\b"
    r"[\w ]{0,20}[:\t]"
)
#: Words that make a number a penalty, a pass mark or a result. The number is written "#", or "#%".
NOT_A_WEIGHT = any_of(
    r"""late penal* deduct* dock* reduce[ds]? reduction(?!\s(?!of|in|per|for)\w) lose lost loss per_day
    retard* atraso descuento abzug
    (?:least|than|above|below|under|over|min|minimum|minimo|moins|menos|mindestens)(?:_of|_de)?\W{0,3}(?=\#)
    (?:most|maximum|max)(?:_of)?\W{0,3}(?=\#%) to_pass passing pass_mark passage aprobar bestehen
    (?:at_least_an?_\w+|an_average)_of\W(?=\#)
    if example e\.g supplementa\w+_(?:exam*|assessment|test) re_sit was were counted""",
    r"""[<>≤≥±]\W{0,2}\# \b0[-–]\# \+/-\W?\# 扣 \#%?\W?or.(?:more|higher|above|better|less|below) \#%.off\b
    \#%.of.(?:the.)?(?:classes|lectures|sessions|students|questions|time)""",
)
