"""What a change in the OpenAPI schema would break for a program written against the released one."""

TIGHTER = {"maxLength": min, "maxItems": min, "maximum": min, "minLength": max, "minItems": max, "minimum": max}


def breaking_changes(released, present):
    old, new = dict(_fields(released)), dict(_fields(present))
    for place, was in old.items():
        now = new.get(place)
        if now is None:
            yield f"{' '.join(place)}: removed"
        else:
            differences = _stricter(was, now) if place[2:3] == ("request",) else _looser(was, now)
            yield from (f"{' '.join(place)}: {difference}" for difference in differences)
    for place, now in new.items():
        if place not in old and place[2:3] == ("request",) and now["required"] and place[:-1] in old:
            yield f"{' '.join(place)}: new and required"


def _stricter(was, now):
    if now["required"] and not was["required"]:
        yield "now required"
    if now["types"] and not (was["types"] and was["types"] <= now["types"]):
        yield "takes fewer types"
    if "enum" in now and not ("enum" in was and set(was["enum"]) <= set(now["enum"])):
        yield "takes fewer values"
    for limit, tighter in TIGHTER.items():
        if limit in now and (limit not in was or tighter(was[limit], now[limit]) != was[limit]):
            yield f"has a tighter {limit}"


def _looser(was, now):
    if was["required"] and not now["required"]:
        yield "may now be missing"
    if was["types"] and not (now["types"] and now["types"] <= was["types"]):
        yield "may now have another type"
    if not set(was.get("enum", ())) <= set(now.get("enum", was.get("enum", ()))):
        yield "lost a value"


def _fields(document):
    """Every operation, parameter, body and field, by its place."""
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            request = (method.upper(), path, "request")
            yield from _walk(document, request, {}, False)
            for parameter in operation.get("parameters", ()):
                place = (*request, f"{parameter['in']}:{parameter['name']}")
                yield from _walk(document, place, parameter["schema"], parameter.get("required", False))
            body = operation.get("requestBody", {})
            for media, content in body.get("content", {}).items():
                yield from _walk(document, (*request, media), content.get("schema", {}), body.get("required", False))
            for status, response in operation["responses"].items():
                yield from _walk(document, (*request[:2], status), {}, False)
                for media, content in response.get("content", {}).items():
                    yield from _walk(document, (*request[:2], status, media), content.get("schema", {}), True)


def _walk(document, place, schema, required):
    schema = _flat(document, schema)
    yield place, schema | {"required": required}
    for name, inner in schema.get("properties", {}).items():
        yield from _walk(document, (*place, name), inner, name in schema.get("required", ()))
    if "items" in schema:
        yield from _walk(document, (*place, "[]"), schema["items"], False)


def _flat(document, schema):
    """One schema in place of references and alternatives, with the set of its `types`."""
    if "$ref" in schema:
        return _flat(document, document["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
    named = schema.get("type", [])
    flat = schema | {"types": {named} if isinstance(named, str) else set(named)}
    if schema.get("nullable"):
        flat["types"] |= {"null"}
    for part in (*schema.get("allOf", ()), *schema.get("oneOf", ()), *schema.get("anyOf", ())):
        part = _flat(document, part)
        values = {"enum": [*flat.get("enum", ()), *part["enum"]]} if "enum" in part else {}
        flat = flat | part | values | {"types": flat["types"] | part["types"]}
    return flat
