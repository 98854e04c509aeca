"""WS-Management's envelopes: reading a request, writing a reply or a fault."""

from dataclasses import dataclass
from uuid import uuid4
from xml.etree import ElementTree
from xml.sax.saxutils import escape

CONTENT_TYPE = "application/soap+xml;charset=UTF-8"

ADDRESSING = "http://schemas.xmlsoap.org/ws/2004/08/addressing"
TRANSFER = "http://schemas.xmlsoap.org/ws/2004/09/transfer"
SHELL = "http://schemas.microsoft.com/wbem/wsman/1/windows/shell"
NAMESPACES = {
    "s": "http://www.w3.org/2003/05/soap-envelope",
    "a": ADDRESSING,
    "x": TRANSFER,
    "w": "http://schemas.dmtf.org/wbem/wsman/1/wsman.xsd",
    "rsp": SHELL,
}


class Fault(Exception):
    def __init__(self, subcode: str, reason: str) -> None:
        super().__init__(reason)
        self.subcode = subcode


@dataclass(frozen=True)
class Request:
    envelope: ElementTree.Element

    @classmethod
    def parse(cls, message: bytes) -> "Request":
        try:
            return cls(ElementTree.fromstring(message))
        except ElementTree.ParseError as error:
            raise Fault("w:SchemaValidationError", f"The request is not XML: {error}") from error

    def all(self, path: str) -> list[ElementTree.Element]:
        return self.envelope.findall(path, NAMESPACES)

    def one(self, path: str) -> ElementTree.Element:
        found = self.all(path)
        if len(found) != 1:
            raise Fault("w:SchemaValidationError", f"The request must have exactly one {path}.")
        return found[0]

    def text(self, path: str) -> str:
        return (self.one(path).text or "").strip()


def envelope(action: str, relates_to: str | None, body: str) -> bytes:
    namespaces = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    header = (
        f"<a:Action>{action}</a:Action>"
        f"<a:MessageID>uuid:{uuid4()}</a:MessageID>"
        f"<a:To>{ADDRESSING}/role/anonymous</a:To>"
    )
    if relates_to:
        header += f"<a:RelatesTo>{escape(relates_to)}</a:RelatesTo>"
    content = f"<s:Header>{header}</s:Header><s:Body>{body}</s:Body>"
    return f"<s:Envelope {namespaces}>{content}</s:Envelope>".encode()


def fault_envelope(fault: Fault, relates_to: str | None) -> bytes:
    code = f"<s:Value>s:Sender</s:Value><s:Subcode><s:Value>{fault.subcode}</s:Value></s:Subcode>"
    reason = f'<s:Text xml:lang="en-US">{escape(str(fault))}</s:Text>'
    body = f"<s:Fault><s:Code>{code}</s:Code><s:Reason>{reason}</s:Reason></s:Fault>"
    return envelope("http://schemas.dmtf.org/wbem/wsman/1/wsman/fault", relates_to, body)
