"""Flags, and the failure that the real Tentacle reports with exit code 1."""

Flags = dict[str, list[str]]


class ControlledFailure(Exception):
    pass


def parse_flags(arguments: list[str], known: str) -> Flags:
    """`known` is like "f|from-file= reset-trust": a final = takes a value, and the last alias is the key."""
    specs = {alias: spec for spec in known.split() for alias in spec.rstrip("=").split("|")}
    flags: Flags = {}
    unknown = []
    rest = iter(arguments)
    for argument in rest:
        name, equals, value = argument.removeprefix("-").removeprefix("-").partition("=")
        spec = specs.get(name) if argument.startswith("-") else None
        if spec is None or (equals and not spec.endswith("=")):
            unknown.append(argument)
            continue
        given = next(rest, None) if spec.endswith("=") and not equals else value
        if given is None:
            raise ValueError(f"Missing required value for option '{argument}'.")
        flags.setdefault(spec.rstrip("=").split("|")[-1], []).append(given)
    if unknown:
        raise ControlledFailure("Unrecognized command line arguments: " + " ".join(unknown))
    return flags


def last(flags: Flags, name: str, default: str = "") -> str:
    return flags.get(name, [default])[-1]


def boolean(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError(f"'{text}' is neither True nor False.")
    return text.lower() == "true"
