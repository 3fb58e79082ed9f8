"""What makes a tool's declaration usable, and a model's arguments fit to send."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from jsonschema import Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

HANDOFF = "handoff"
RESERVED_NAMES = (HANDOFF, "replydraft")
FROM_THE_PIPELINE = ("contact_id", "conversation_id")
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def validate_tool_name(value: str) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", value):
        raise ValidationError(_("Use letters, digits, _ and -, starting with a letter: order_status."))
    if value.lower() in RESERVED_NAMES:
        raise ValidationError(_("A built-in tool has this name."))


def validate_parameters(schema: Any) -> None:
    if not isinstance(schema, dict) or schema.get("type") != "object":
        raise ValidationError(_('Expected a JSON Schema with "type": "object".'))
    try:
        Draft202012Validator.check_schema(schema)
        resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
        for reference in _references(schema):
            resolver.lookup(reference)
    except SchemaError as error:
        problem = _("This is not a valid JSON Schema at %(path)s: %(reason)s.")
        raise ValidationError(problem % {"path": error.json_path, "reason": error.message}) from None
    except Unresolvable:
        raise ValidationError(_("A $ref must point to a part of this schema.")) from None
    declared = schema.get("properties", {})
    for name in FROM_THE_PIPELINE:
        if name in declared:
            raise ValidationError(_("ReplyQA supplies %s, and the model never does. Leave it out.") % name)
    for name in schema.get("required", ()):
        if name not in declared:
            raise ValidationError(_("%s is required, but is not among the properties.") % name)


def validate_address(url: str, schema: Mapping[str, Any]) -> None:
    """The model may fill in the address's blanks, and can change nothing else in it."""
    parts = urlsplit(url)
    if "@" in parts.netloc:
        raise ValidationError(_("Put the password in a secret header, not in the address."))
    if "{" in parts.netloc:
        raise ValidationError(_("The host can't be a placeholder."))
    placeholders = PLACEHOLDER.findall(url)
    for name in placeholders:
        if name not in (*FROM_THE_PIPELINE, *schema.get("required", ())):
            raise ValidationError(_("{%s} is not contact_id, conversation_id or a required parameter.") % name)
    for name, _value in parse_qsl(parts.query, keep_blank_values=True):
        if name in schema.get("properties", {}) and name not in placeholders:
            raise ValidationError(_("%s is in the address, so it can't also be a parameter.") % name)


def arguments_fault(arguments: Any, schema: Mapping[str, Any], url: str = "") -> str:
    """What is wrong with them, in words for the model. Empty if nothing is."""
    if not isinstance(arguments, dict):
        return "The arguments must be a JSON object."
    # Whatever the schema tolerates: an extra argument could name another customer.
    if extra := sorted(arguments.keys() - schema.get("properties", {}).keys()):
        return f"There is no such argument: {', '.join(extra)}."
    # The empty registry keeps the library from fetching a $ref.
    validator = Draft202012Validator(schema, registry=Registry(), format_checker=Draft202012Validator.FORMAT_CHECKER)
    if error := best_match(validator.iter_errors(arguments)):
        return f"{error.json_path}: {error.message}"
    for name in PLACEHOLDER.findall(url):
        if name in arguments and not fits_an_address(arguments[name]):
            return f"$.{name}: expected one value, with no slash in it."
    return ""


def fits_an_address(value: Any) -> bool:
    """Servers decode %2F and resolve dots before they route, which would lead the request to another path."""
    return isinstance(value, str | int | float) and bool(str(value).strip(". ")) and not re.search(r"[/\\]", str(value))


def storable_json(text: str) -> Any:
    """Parsed JSON. Raises ValueError if it is not JSON, or holds what a database's JSON can't."""
    try:
        value = json.loads(text)
        written = json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except RecursionError:
        raise ValueError("Nested too deeply.") from None
    if rb"\u0000" in written:
        raise ValueError("It holds a NUL character.")
    return value


def _references(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        yield from (node[key] for key in ("$ref", "$dynamicRef") if isinstance(node.get(key), str))
        node = list(node.values())
    for inner in node if isinstance(node, list) else ():
        yield from _references(inner)
