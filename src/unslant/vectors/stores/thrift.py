"""Thrift's compact encoding, in which a Parquet file's footer is stored.

It is read without a schema, so that fields which this code does not know are written back.
"""

from typing import IO, Any

Struct = dict[int, tuple[int, Any]]
"""From a field's number to its type and value."""
_TRUE, _FALSE, _BYTE, _DOUBLE, _BINARY, _LIST, _STRUCT = 1, 2, 3, 7, 8, 9, 12
_INTEGERS = (4, 5, 6)


def read(stream: IO[bytes]) -> Struct:
    fields: Struct = {}
    number = 0
    while header := stream.read(1)[0]:
        step, kind = divmod(header, 16)
        number = number + step if step else _value(stream, _INTEGERS[0])
        fields[number] = kind, b"" if kind in (_TRUE, _FALSE) else _value(stream, kind)
    return fields


def _value(stream: IO[bytes], kind: int) -> Any:
    if kind in _INTEGERS:
        zigzag = _unsigned(stream)
        return (zigzag >> 1) ^ -(zigzag & 1)
    if kind == _LIST:
        size, inner = divmod(stream.read(1)[0], 16)
        return inner, [
            _value(stream, inner) for _ in range(size if size < 15 else _unsigned(stream))
        ]
    if kind == _STRUCT:
        return read(stream)
    if kind == _BINARY:
        return stream.read(_unsigned(stream))
    return stream.read({_TRUE: 1, _FALSE: 1, _BYTE: 1, _DOUBLE: 8}[kind])


def _unsigned(stream: IO[bytes]) -> int:
    value = shift = 0
    while (byte := stream.read(1)[0]) >= 128:
        value, shift = value | (byte - 128) << shift, shift + 7
    return value | byte << shift


def as_bytes(fields: Struct) -> bytes:
    parts, last = [], 0
    for number, (kind, value) in fields.items():
        if 0 < number - last < 16:
            parts.append(bytes([16 * (number - last) + kind]))
        else:
            parts.append(bytes([kind]) + _encoded(_INTEGERS[0], number))
        parts.append(_encoded(kind, value))
        last = number
    return b"".join([*parts, b"\0"])


def _encoded(kind: int, value: Any) -> bytes:
    if kind in _INTEGERS:
        return _varint((value << 1) ^ (value >> 63))
    if kind == _LIST:
        inner, items = value
        size = _varint(len(items)) if len(items) >= 15 else b""
        header = bytes([16 * min(len(items), 15) + inner])
        return b"".join([header, size, *(_encoded(inner, item) for item in items)])
    if kind == _STRUCT:
        return as_bytes(value)
    return bytes(_varint(len(value)) + value if kind == _BINARY else value)


def _varint(value: int) -> bytes:
    data = bytearray()
    while value >= 128:
        data.append(128 + value % 128)
        value //= 128
    return bytes([*data, value])
