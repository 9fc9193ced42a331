"""Calls every built-in function, every method of the built-in types and every public function of the usual
modules, with many arguments. CPython and spvkiln each run this file, and must give the same lines.

Run by CPython, it prints the lines of every callable as JSON.
"""

import builtins
import collections
import functools
import itertools
import json
import math
import operator
import re
import string
import struct

MODULES = [collections, functools, itertools, json, math, operator, re, string, struct]

NUMBERS = "0 1 2 3 -1 -7 255 True 2**70 0.0 -0.0 0.5 2.5 -2.675 1e22 1e-7 float('inf') float('nan') 1-2j".split()
TEXTS = ["''", "'a'", "'b'", "' '", "'ab'", "'12'", "'é'", "'big'", "'utf-8'", "'aB c,a\\tß1\\nǆ '", "'%s'", "'<hf'"]
PATTERNS = [r"r'(\w)(b)?'", r"r'\s*'", r"r'[\1]'"]
BYTES = ["b''", "b'a'", "b'aB c,a\\t\\xff\\n'", "b'abcdef'", "bytearray(b'ab')"]
CONTAINERS = "[] [3,1,2] ['b','a'] (1,2.5) ('a',) [(1,2),(3,4)] {} {'a':1,2:3} {1,2} range(1,9,3) iter([1,2])".split()
OTHERS = ["None", "int", "str", "(lambda*a:a[-1])", "slice(1,None,-1)"]
ANY = NUMBERS + TEXTS + PATTERNS + BYTES + CONTAINERS + OTHERS
SOME = "0 2 -1 0.5 'a' '' 'big' b'a' [3,1,2] ['b','a'] {'a':1,2:3} None (lambda*a:a[-1])".split()
FEW = ["1", "-2", "9", "'a'", "b'a'", "[3,1,2]", "None"]

RECEIVERS = {
    "bool": ["True", "False"],
    "int": ["0", "5", "-300", "2**70"],
    "float": ["-0.0", "2.5", "-2.675", "1e22", "float('inf')", "float('nan')"],
    "complex": ["1-2j", "0j"],
    "str": ["''", "'a'", "'aB c,a\\tß1\\nǆ '", "'-12'", "\"It's {0} %s\"", "'²\\x1c\\u2028'", "'ΑΣ b'"],
    "bytes": ["b''", "b'a'", "b'aB c,a\\t\\xff\\n'", "b'-12'", "b\"It's %s\\x0b\\r\""],
    "bytearray": ["bytearray()", "bytearray(b'aB c,a\\t\\xff\\n')"],
    "memoryview": ["memoryview(bytearray(b'abcd'))"],
    "list": ["[]", "[3,1,2,1]", "['b','a']"],
    "tuple": ["()", "(3,1,2,1)"],
    "range": ["range(0)", "range(1,9,3)", "range(9,-2,-1)"],
    "slice": ["slice(1,None,-1)", "slice(-2,9)"],
    "dict": ["{}", "{'a':1,2:3}"],
    "set": ["set()", "{1,2,3}"],
    "frozenset": ["frozenset()", "frozenset({1,2,3})"],
    "collections.Counter": ["collections.Counter('abca')"],
    "collections.OrderedDict": ["collections.OrderedDict(a=1,b=2)"],
    "collections.defaultdict": ["collections.defaultdict(list,a=[1])"],
    "collections.deque": ["collections.deque([3,1,2])", "collections.deque('ab',2)"],
    "re.Pattern": [r"re.compile(r'(?P<a>\w)(b)?')", "re.compile('')"],
    "re.Match": [r"re.search(r'(?P<a>\w)(b)?',' ac')"],
}
# What operators and built-in functions reach is compared through them.
SPECIAL = ["__format__", "__round__"]


def names():
    """Every callable, as CPython lists them."""
    found = [name for name, value in vars(builtins).items() if name[0].islower() and callable(value)]
    for module in MODULES:
        public = getattr(module, "__all__", [name for name in dir(module) if name[0] != "_"])
        found += [f"{module.__name__}.{name}" for name in public if callable(getattr(module, name))]
    for kind in RECEIVERS:
        found += [f"{kind}:{name}" for name in dir(eval(kind)) if name[0] != "_"]
    return found


def shown(value):
    if isinstance(value, (set, frozenset)):
        return f"{type(value).__name__}{sorted(map(shown, value))}"
    if hasattr(type(value), "__next__"):
        return f"iterator{[shown(item) for item in itertools.islice(value, 9)]}"
    return re.sub("0x[0-9a-f]+>", ">", repr(value))


def outcome(call):
    try:
        return shown(call())
    except Exception as error:
        return "raises " + type(error).__name__


def argument_lists(name):
    pairs = [ANY, ANY] if ":" not in name else [SOME, SOME]
    lists = [(), *zip(ANY), *itertools.product(*pairs), *itertools.product(FEW, repeat=3)]
    # A vast number as a count or an exponent would only meet a limit.
    is_counted = re.search("pow|shift|mul|fact|comb|perm|bytes|bytearray|round|just|center|zfill|tab|tee|resize", name)
    return [each for each in lists if not (is_counted and {"2**70", "1e22"} & {*each})]


def results(name):
    kind, _, method = name.partition(":")
    make = {text: eval("lambda: " + text) for text in {*ANY, *SOME, *FEW, *RECEIVERS.get(kind, [])}}
    lines = []
    for arguments in argument_lists(name):
        listed = ", ".join(arguments)
        for receiver in RECEIVERS[kind] if method else [None]:
            values = [make[text]() for text in arguments]
            if receiver is None:
                lines.append(f"{name}({listed}) -> {outcome(lambda: eval(name)(*values))}")
                continue
            own = make[receiver]()
            if callable(member := outcome_of_lookup(own, method)):
                result = outcome(lambda: member(*values))
                lines.append(f"({receiver}).{method}({listed}) -> {result}; then {outcome(lambda: own)}")
            elif not arguments:
                lines.append(f"({receiver}).{method} -> {shown(member)}")
    return lines


def outcome_of_lookup(value, name):
    return getattr(value, name, "is missing")
