"""Parse XML element by element, without following entities to other files."""

import io
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from ..errors import InputError
from .sources import SourceFile


def xml_elements(source: SourceFile, title: str) -> Iterator[Element]:
    """Yield each element at its end, with no namespace in its tag. Clear those that are done with.

    `title` names the file's format in an error.
    """
    content = io.BytesIO(source.read().lstrip())
    try:
        for _, element in iterparse(content):
            element.tag = element.tag.rpartition("}")[2]
            yield element
    except DefusedXmlException as error:
        raise InputError(
            f"{source.name} declares XML entities, which can pull in other files. Remove them."
        ) from error
    except (ParseError, LookupError, ValueError) as error:  # the last two: an unknown encoding
        raise InputError(f"{source.name} is not valid {title} ({error}).") from error
