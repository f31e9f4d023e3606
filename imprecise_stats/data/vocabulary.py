"""Every word that the reader knows, as patterns by meaning.

In a pattern, letter case does not matter, a space stands for any white space or none, and {NAME} is another entry.
"""

import re
from functools import cache

WORDS = {
    # Notation.
    "LT": r"<|lt|(?:less|fewer|lower|smaller|younger) than|under|below",
    "LE": r"< /?=|=<|[≤≦⩽]|at most|up to(?: and including)?|not? (?:more|greater) than|max(?:\.|imum)?"
    r"|not (?:exceeding|over|above)|(?:at|equal to) or (?:below|under|less than)|less than or equal to",
    "GT": r">|gt|(?:more|greater|higher|larger|older) than|over|above|exceed(?:s|ing)|in excess of",
    "GE": r"> /?=|=>|[≥≧⩾]|at least|not? (?:less|fewer) than|(?:more|greater) than or equal to|min(?:\.|imum)?"
    r"|not (?:under|below)|(?:at|equal to) or (?:above|over|(?:more|greater) than)",
    "OR_LESS": r"(?:or|and|&) (?:less|fewer|lower|under|below|younger)",
    "OR_MORE": r"\+|plus|(?:or|and|&) (?:more|greater|higher|over|above|older|up(?:wards?)?)",
    "TO": r"[-‐‑‒–—―−~〜…]|--(?=\s)|\.\.\.?|(?:up )?to|through|thru|till?|until",
    "SUBJECT": "x|age[ds]?",
    "PM": r"(?:±|\+ /? [-−–]|plus (?:or|/) minus) (?![-−–])",
    "MONTH": "(?:jan|feb|m[aä]r|apr|ma[yij]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}",
    "CURRENCY": r"(?:us|ca?|au?|nz|hk|r)?\$|[€£¥₹₩₽₺₪]|usd|eur|gbp|chf|cad|aud|jpy|sek|nok|dkk|kr\.?|dollars?|euros?",
    # Units are listed, since an unknown word may change the meaning: "0.5 U" is a non-detect. Digits are written as 0.
    "UNIT": r"[%‰]|per cent|pp[mbt]|ntu|°[cf]?"
    r"|(?:(?:mc|[kmµunp])?(?:g|mol|eq|bq|ci|i?u)|cfu|mpn|copies|cells)/(?:(?:000 )?[kmµud]?[lg]|m[0³])"
    r"|(?:(?:/|per|an?) )?(?:year|yr|month|mo|week|wk|day|hour|hr|minute|second|sec|mile)s?(?: old)?"
    r"|(?-i:[kcmµμun]m|[kmµμun]?g|m?[lL]|[hy]|mins?|lbs?)",
    # Results beyond a limit that the cell does not state.
    "UNDER": r"(?:[<≤]|<=|below|under|less than) (?:the )?",
    "DETECTION_LIMIT": r"l?lod|l\.o\.d\.?|[mi]?dl|d\.l\.?|l\.?d\.?|ldd|mda|nwg|ng|limits? of detection"
    r"|(?:method |instrument |daily |system |sample-specific )?detect(?:ion)?(?: limits?)?",
    "QUANTIFICATION_LIMIT": r"l?loq|[mp]?ql|m?rl|lor|l\.?q\.?|ldq|bg|limit of quanti(?:fic|t)ation"
    r"|(?:quantification|quantitation|reporting) limit",
    "ND": r"n(?:\. |/)?d\.?|n\. n\.?|b\.?d\.?l\.?|bld|undetect(?:ed|able)|{UNDER}{DETECTION_LIMIT}|not present"
    r"|\*?no(?:ne|[nt]) -? detect(?:s|ed|able)?(?: at (?:detection|reporting) limit)?"
    r"|nicht nachweisbar|nicht nachgewiesen|non d[ée]tect[ée]e?|no detectado",
    "NQ": r"blo?q|bql|brl|dnq|detected,? (?:but )?not quantified|(?:\*?present )?{UNDER}{QUANTIFICATION_LIMIT}",
    "OVER_LIMIT": r"\*?present (?:above|>) {QUANTIFICATION_LIMIT}",
    "MISSING": r"|#?n[./]?a\.?|<na>|nan|null|missing|[-–—.?*]|--|unknown|refused|declined|no (?:answer|response|data)"
    r"|\*?not (?:reported|stated|answered|available|applicable|measured|sampled|tested|analy[sz]ed|sure)"
    r"|(?:i )?(?:prefer not to|(?:would )?rather not) (?:say|answer)|(?:i )?(?:don['’]?t|do not) know",
    # Flags, in a column of their own. J is a laboratory's flag for an estimate.
    "MEASURED": r"|==?|eq|j|estimated|d|detect(?:ed)?|n/?a|-|\*?not reported|exact|observed|uncensored|not censored"
    r"|none|failed|failure|event|interval(?: [-_]? censored)?",
    "LEFT": r"left(?: [-_]? censored)?",
    "RIGHT": r"right(?: [-_]? censored)?|suspended|suspension",
    "SIGN": "[<>]=?|=[<>]|[≤≦⩽≥≧⩾]",
    "NONDETECT_AMONG_CODES": r"(?-i:(?:[A-Z]{1,2}[,;/\s]+)*(?:U[BHJ]?|ND|<)(?:[-+*,;/\s]+[A-Z]{0,2})*)",
    "YES": r"true|t|yes|y|x|1(?:[.,]0+)?|ja|oui|wahr|vrai|censored",
    "NO": r"false|f|no|n|0(?:[.,]0+)?|nein|non|falsch|faux|uncensored|not censored",
    "STATUS_CODE": r"-?[0-3](?:\.0)?|[cfilrs]|[lri]c"
    r"|(?:[01] : )?(?:alive|living|dead|died|deceased|surviv(?:ed|or)|running|failed)",
    # Words in headers, which show what a column is for. The first two kinds do so whatever stands beside them.
    "CENSORING_NAME": "cens?|censor(?:ed|ing)?|cnsr|nondetects?|bdl|blq|bloq",
    "FLAG_NAME": "(?:val|res|lab|data)?(?:flag|qual|qualifier)s?|remarks?|rmk|operator|comparator|vorzeichen"
    "|{CENSORING_NAME}",
    "DETECTION_NAME": "detect(?:ed|ion|s)?|det|quantified|nd|below|under|lt|less",
    "EVENT_NAME": "status|state|event|vital|dead|death|died|fail(?:ed|ure)?|observed|delta",
    "STATUS_NAME": "status|state|condition|outcome|type|kind|notes?|comments?|code|text|q|signs?|signe|symbol|op"
    "|prefix|modifier|relation|{DETECTION_NAME}",
    "LIMIT_NAME": "limits?|than|reporting|{DETECTION_LIMIT}|{QUANTIFICATION_LIMIT}",
    "TIME_NAME": "t|(?:fu|surv)?times?|duration|survival|life(?:time)?|mileage"
    "|(?:hour|day|week|month|year|cycle|mile)s",
    "REGION_NAME": "state|province",
    "UNIT_NAME": "units?|uom|einheit|unités?|unidad(?:es)?|eenheid|enhet",
    "VALUE_NAME": "va|val|values?|results?|measure|measurement|conc|concentration",
    "FILLER": "cd|d|r|is|of|non|not|lab",
    "IDENTIFIER_NAME": "id|no|nr|num|number",
    "SUMMARY": r"(?:(?:grand |sub-?)?totals?|sum|summe|gesamt|mean|average|median) :?",
    "WHOLE": r"all(?:\s\w+)*|overall|both sexes",  # The label of a wide table's line that sums up others.
    # Columns of units.
    "METRIC_BASE": "g|l|mol|m|s|eq|bq|ci|iu|u|pa|sv|gy|w|wh|j|v|hz|mho",
    "OTHER_UNIT": r"[%‰]|per cent|pp[mbt]v?|[nf]tu|fnu|(?:°|deg(?:rees)?) [cf]|ft|feet|in|inch(?:es)?|lbs?|oz|mi|min"
    r"|(?:year|yr|month|week|wk|day|hour|hr|minute|second|sec|mile)s?|[dh]|cfu|mpn|copies|cells|{CURRENCY}",
}
#: The symbols of units that are written out. They are replaced in this order.
UNIT_SYMBOLS = {
    "parts per million": "ppm",
    "parts per billion": "ppb",
    "cubic met(?:er|re)s?": "m3",
    "met(?:er|re)s?": "m",
    "lit(?:er|re)s?": "l",
    "gram(?:me)?s?": "g",
    "kilo(?=[glm])": "k",
    "centi(?=[lm])": "c",
    "deci(?=l)": "d",
    "milli(?=[glm])": "m",
    "micro(?=[glm])": "u",
    "nano(?=[glm])": "n",
}


def expanded(rule: str, **more: str) -> str:
    """The pattern with each {NAME} replaced by its entry in `WORDS`, or in `more`."""
    return re.sub(r"\{([A-Z_]+)\}", lambda name: f"(?:{expanded(more.get(name[1]) or WORDS[name[1]])})", rule)


@cache
def compiled(rule: str) -> re.Pattern[str]:
    """A pattern for a whole cell, which may start with the apostrophe that keeps it text in a spreadsheet."""
    # Possessive white space and digits never backtrack, which keeps a match linear in the length of the text.
    return re.compile(f" '?(?:{expanded(rule)}) ".replace(" ", r"\s*+"), re.IGNORECASE)


def means(text: str, *meanings: str) -> bool:
    """Whether the whole text has one of these meanings.

    >>> means("Not Detected", "ND"), means("Detected", "ND", "NQ")
    (True, False)
    """
    return any(compiled(WORDS[meaning]).fullmatch(text) for meaning in meanings)
