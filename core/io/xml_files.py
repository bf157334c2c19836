"""Parse XML element by element, without following entities to other files."""

import io
from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element, ParseError, iterparse

import defusedxml.ElementTree
from defusedxml import DefusedXmlException

from ..errors import InputError
from .sources import SourceFile


def xml_elements(source: SourceFile, title: str) -> Iterator[Element]:
    """Yield each element at its end, with no namespace in its tag. Clear those that are done with.

    `title` names the file's format in an error.
    """
    content = source.read().lstrip()
    local_name = cache(lambda tag: tag.rpartition("}")[2])
    try:
        # Entities are declared before the root, so the slow, guarded parser need go no further.
        next(defusedxml.ElementTree.iterparse(io.BytesIO(content), ["start"]))
        for _, element in iterparse(io.BytesIO(content)):
            element.tag = local_name(element.tag)
            yield element
    except DefusedXmlException as error:
        raise InputError(
            f"{source.name} declares XML entities, which can pull in other files. Remove them."
        ) from error
    except (ParseError, LookupError, ValueError) as error:  # the last two: an unknown encoding
        raise InputError(f"{source.name} is not valid {title} ({error}).") from error
