"""Checks JSON values against the types of Elastic's API model."""

_WHOLE = {("_types", name) for name in ("integer", "long", "uint", "ulong", "short", "byte")}
_BUILTINS = {
    "string": (str,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
    "void": (type(None),),
    "binary": (str,),
}


def key(name):
    return name["namespace"], name["name"]


def named(namespace, name):
    return {"kind": "instance_of", "type": {"namespace": namespace, "name": name}}


class Mismatch(Exception):
    """`path` leads from the checked value to the part that does not fit."""

    def __init__(self, problem, *path):
        self.problem, self.path = problem, list(path)

    def __str__(self):
        return f"{'.'.join(map(str, self.path)) or 'the value'} {self.problem}"


class Types:
    """The types of one model. A part that arrived after release `oldest` counts as unknown."""

    def __init__(self, definitions, oldest):
        self.definitions = {key(item["name"]): item for item in definitions}
        self.oldest = oldest
        self._members = {}

    def exists(self, part):
        if "availability" not in part:
            return True
        stack = part["availability"].get("stack")
        since = (stack or {}).get("since", "0").split(".")
        return stack is not None and tuple(map(int, since[:2])) <= self.oldest

    def by_name(self, properties):
        return {
            name: item
            for item in properties
            if self.exists(item)
            for name in (item["name"], *item.get("aliases", ()))
        }

    def check(self, value, kind):
        """Raise Mismatch unless the value is of this kind."""
        getattr(self, f"_{kind['kind']}")(value, kind)

    def check_at(self, step, value, kind):
        try:
            self.check(value, kind)
        except Mismatch as mismatch:
            mismatch.path.insert(0, step)
            raise

    def check_object(self, value, definition):
        """Check an interface, or a request's body of properties."""
        members, others = self.members(definition)
        if not isinstance(value, dict):
            if shortcut := definition.get("shortcutProperty"):
                return self.check(value, members[shortcut]["type"])
            raise Mismatch("is not an object")
        for name, item in value.items():
            if name not in members and others is None:
                raise Mismatch("is unknown", name)
            self.check_at(name, item, members[name]["type"] if name in members else others)
        given = {members[name]["name"] for name in value if name in members}
        for item in members.values():
            if item["required"] and item["name"] not in given:
                raise Mismatch("is missing", item["name"])
        if definition.get("variants", {}).get("kind") == "container":
            own = {item["name"] for item in definition["properties"]}
            chosen = [
                name
                for name in value
                if name not in members or (name in own and "containerProperty" not in members[name])
            ]
            if len(chosen) > 1:
                raise Mismatch(f"holds {' and '.join(chosen)}, where one is allowed")

    def members(self, definition):
        """Return the properties by name, inherited ones too, and the kind of any others."""
        name = key(definition["name"])
        if name not in self._members:
            members, others = {}, None
            if "inherits" in definition:
                members, others = self.members(
                    self.definitions[key(definition["inherits"]["type"])]
                )
            own = definition.get("body", definition).get("properties", ())
            for behavior in definition.get("behaviors", ()):
                if behavior["type"]["name"].startswith("AdditionalPropert"):
                    others = behavior["generics"][1]
            self._members[name] = {**members, **self.by_name(own)}, others
        return self._members[name]

    def _user_defined_value(self, value, kind):
        pass

    def _literal_value(self, value, kind):
        if value != kind["value"]:
            raise Mismatch(f"is not {kind['value']!r}")

    def _array_of(self, value, kind):
        if not isinstance(value, list):
            raise Mismatch("is not an array")
        for item in value:
            self.check_at("[]", item, kind["value"])

    def _dictionary_of(self, value, kind):
        if not isinstance(value, dict):
            raise Mismatch("is not an object")
        if kind["singleKey"] and len(value) != 1:
            raise Mismatch("must have exactly one key")
        for name, item in value.items():
            self.check_at(name, item, kind["value"])

    def _union_of(self, value, kind):
        mismatches = []
        for option in kind["items"]:
            try:
                return self.check(value, option)
            except Mismatch as mismatch:
                mismatches.append(mismatch)
        raise max(mismatches, key=lambda mismatch: len(mismatch.path))

    def _instance_of(self, value, kind):
        name = key(kind["type"])
        definition = self.definitions.get(name)
        if name[0] == "_builtins":
            if type(value) not in _BUILTINS[name[1]]:
                raise Mismatch(f"is not a {name[1]}")
        elif name in _WHOLE:
            if type(value) is not int:
                raise Mismatch("is not a whole number")
        elif name == ("_spec_utils", "Stringified"):
            if not isinstance(value, str):
                self.check(value, kind["generics"][0])
        elif definition is None:
            pass  # a type parameter, such as the user's document
        elif definition["kind"] == "enum":
            word = str(value).lower() if isinstance(value, bool) else value
            known = isinstance(word, str) and word in self.by_name(definition["members"])
            if not (known or definition.get("isOpen")):
                raise Mismatch(f"is not a {name[1]}")
        elif definition["kind"] == "interface":
            self.check_object(value, definition)
        elif definition.get("variants", {}).get("kind") == "internal_tag":
            self._tagged(value, definition)
        else:
            self.check(value, definition["type"])

    def _tagged(self, value, alias):
        tag = alias["variants"]["tag"]
        if not isinstance(value, dict):
            raise Mismatch("is not an object")
        wanted = value.get(tag, alias["variants"].get("defaultTag"))
        for option in alias["type"]["items"]:
            definition = self.definitions[key(option["type"])]
            member = self.members(definition)[0].get(tag)
            if member and member["type"].get("value") == wanted:
                return self.check_object({**value, tag: wanted}, definition)
        raise Mismatch(f"is an unknown {alias['name']['name']}: {wanted!r}", tag)
