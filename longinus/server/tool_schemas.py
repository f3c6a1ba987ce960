"""The schemas of the tools, cut down to what a model needs. They stand in its context in every conversation.

Arguments are still checked against the whole models, whose errors name the limit that was passed.
"""

from __future__ import annotations

from typing import Any

Schema = dict[str, Any]

# The options whose names do not say enough. The others are listed with their types alone.
_OPTION_HELP = {
    "query": 'such as a AND (b OR "c d") NOT e, a NEAR/5 b, title:a',
    "phone": "numbers, found however they are written",
    "word": "whole words",
    "loose": "Acme Corp finds acme-corp, AcmeCorp",
    "stem": "a language, to match other forms of words",
    "fuzzy": "typos allowed, up to 2",
    "unless": "phrases inside which a match does not count",
    "within": "CSS selector",
    "without": "CSS selector",
    "depth": "links to follow; 0 reads only urls",
    "bonus": "more depth after a hit",
    "strategy": "default site; shallow adds each page elsewhere that it links to",
    "by": "gives rows: each different passage once, or a yes or no for each of urls",
    "include": "URL regexes",
    "exclude": "URL regexes",
    "follow": "URL regexes to follow even if they seem to act",
    "views": "also read histories and other views of pages",
    "repeats": "read on in filters and calendars",
    "press": "tabs and pagers; default true",
    "click": "CSS selectors",
    "wait_for": "CSS selector",
    "wait": "ms",
    "max_size": "MB",
    "render": "sample is faster on large sites",
    "keep_html": "for grep with look_in or within",
}
# The options are listed once, under `hunt`.
_AS_FOR_HUNT = {
    "resume": "those of hunt, but not what matches",
    "grep": "sort, and those of hunt that say what matches",
    "scrape": "those of hunt that say how to read and when to stop",
}


def brief_arguments(tool: str, schema: Schema) -> Schema:
    brief = _brief(schema, schema.get("$defs", {}))
    if options := brief["properties"].get("options"):
        listed = options.pop("properties")
        if tool in _AS_FOR_HUNT:
            options["description"] = _AS_FOR_HUNT[tool]
        else:
            options["properties"] = {name: _option(name, each) for name, each in listed.items()}
    return brief


def _option(name: str, schema: Schema) -> Schema:
    bare = {key: value for key, value in schema.items() if key != "description"}
    return bare | {"description": _OPTION_HELP[name]} if name in _OPTION_HELP else bare


def _brief(schema: Schema, definitions: Schema) -> Schema:
    """Without titles, defaults, limits, references and nulls."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    brief = _brief(schema["anyOf"][0], definitions) if "anyOf" in schema else {}
    brief |= {key: schema[key] for key in ("type", "enum", "description", "required") if key in schema}
    if "const" in schema:
        brief["enum"] = [schema["const"]]
    if "items" in schema:
        brief["items"] = _brief(schema["items"], definitions)
    if "properties" in schema:
        brief["properties"] = {name: _brief(each, definitions) for name, each in schema["properties"].items()}
    return brief
