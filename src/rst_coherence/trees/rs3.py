"""The XML format of RSTTool and rstWeb (.rs3, and .rs4 without its secondary edges)."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rst_coherence.trees.binarise import Part, binarise
from rst_coherence.trees.headlines import join_headlines
from rst_coherence.trees.relations import ALWAYS_MULTINUCLEAR, is_span, relation_class
from rst_coherence.trees.rs3_nuclei import Header, find_nuclei
from rst_coherence.trees.tree import RELATIONS, Edu, Node, Tree, TreeError
from rst_coherence.trees.xml_document import parse_xml, xml_text

logger = logging.getLogger(__name__)


def read_rs3(text: str, relations: Mapping[str, str] | None = None, source: str = "rs3") -> Tree:
    """`source` names the file in warnings."""
    root = parse_xml(text)
    elements = _without_leftovers([*root.findall("body/segment"), *root.findall("body/group")])
    segments = [element for element in elements if element.tag == "segment"]
    if not segments:
        raise TreeError("there is no segment, so no tree.")
    header = Header(_declared(root, "rst"), _declared(root, "multinuc"))
    order, children = _bottom_up(elements)
    spans = {segment: (index, index + 1) for index, segment in enumerate(segments)}
    nodes: list[Node] = []

    def as_satellite(child: Element) -> Part:
        name = _relation_name(child)
        relation = "" if is_span(name) else relation_class(name, relations)
        return Part(*spans[child], False, relation, name)

    for element in order:
        parts = [as_satellite(child) for child in children[element]]
        try:
            if element.tag == "segment":
                parts.append(Part(*spans[element], True))
            else:
                parts = _with_nuclei_marked(element, parts, header)
            nodes += binarise(parts)
        except TreeError as error:
            raise TreeError(f"{element.tag} {element.get('id')}: {error}") from None
        if _may_hide_a_satellite(element, parts, header):
            logger.warning(
                "%s: the %d children of group %s were read as nuclei of %s, but the file does not "
                "show whether the first or last is a satellite.",
                *(source, len(parts), element.get("id"), parts[0].source_relation),
            )
        spans[element] = min(p.start for p in parts), max(p.end for p in parts)
    tops = {top.get("id", "?"): spans[top] for top in elements if not top.get("parent")}
    nodes += join_headlines(tops, source)
    return Tree(tuple(Edu(_text(segment)) for segment in segments), tuple(nodes))


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _relation_name(element: Element) -> str:
    return element.get("relname", "").strip() or "span"


def _declared(root: Element, kind: str) -> frozenset[str]:
    return frozenset(
        relation.get("name", "").strip().casefold()
        for relation in root.findall("header/relations/rel")
        if relation.get("type", "").casefold() == kind
    )


def _without_leftovers(elements: list[Element]) -> list[Element]:
    """Editors leave blank segments and empty groups that nothing is attached to."""
    parents = {element.get("parent") for element in elements}
    used = [e for e in elements if e.get("parent") or e.get("id") in parents or _text(e)]
    return used or elements[:1]


def _with_nuclei_marked(group: Element, children: Sequence[Part], header: Header) -> list[Part]:
    if not children:
        raise TreeError("it is empty.")
    is_multinuclear = group.get("type", "").casefold() == "multinuc"
    nuclei = set(find_nuclei(children, is_multinuclear, header))
    if not nuclei:
        names = ", ".join(sorted({repr(child.source_relation) for child in children}))
        raise TreeError(
            f"it has no nucleus. No child is a span, and the header does not declare {names} "
            'with type="multinuc".'
        )
    return [replace(child, is_nucleus=child in nuclei) for child in children]


def _may_hide_a_satellite(element: Element, parts: Sequence[Part], header: Header) -> bool:
    """A Contrast satellite of a Contrast group is written just as a third nucleus would be.

    The sign of one is a span over the group, for which there is otherwise no need.
    """
    if len(parts) < 3 or not all(part.is_nucleus for part in parts):
        return False
    is_under_a_span = bool(element.get("parent")) and is_span(_relation_name(element))
    name, relation = parts[0].source_relation.casefold(), parts[0].relation
    # Parsers use a class's own name both ways, whatever their headers say.
    is_class_name = name == relation.casefold() and relation not in ALWAYS_MULTINUCLEAR
    return is_under_a_span and (name in header.satellite or is_class_name)


def _bottom_up(elements: list[Element]) -> tuple[list[Element], dict[Element, list[Element]]]:
    by_id: dict[str | None, Element] = {}
    for element in elements:
        if by_id.setdefault(element.get("id"), element) is not element:
            raise TreeError(f"two elements have the same id, {element.get('id')}.")
    children: dict[Element, list[Element]] = defaultdict(list)
    order = []
    for element in elements:
        if not (parent := element.get("parent")):
            order.append(element)
        elif parent in by_id:
            children[by_id[parent]].append(element)
        else:
            raise TreeError(f"element {element.get('id')} has parent {parent}, which is missing.")
    for element in order:  # grows as it goes
        order += children[element]
    if len(order) < len(elements):
        raise TreeError("some elements are their own ancestors.")
    return order[::-1], children


def _multinuclear_name(relation: str) -> str:
    """A name may be of both types, but then a satellite of a multinuclear group is ambiguous."""
    return f"{relation}-mn"


def write_rs3(tree: Tree) -> str:
    root = Element("rst")
    declared, body = SubElement(SubElement(root, "header"), "relations"), SubElement(root, "body")
    for relation in RELATIONS:  # an editor offers only those that are declared
        SubElement(declared, "rel", name=relation, type="rst")
        SubElement(declared, "rel", name=_multinuclear_name(relation), type="multinuc")
    elements = [SubElement(body, "segment", id=str(i + 1)) for i in range(len(tree.edus))]
    for element, edu in zip(elements, tree.edus, strict=True):
        element.text = xml_text(edu.text)
    for node, (left, right) in zip(tree.nodes, tree.children, strict=True):
        number = str(len(elements) + 1)
        if node.nuclearity == "NN":
            elements.append(SubElement(body, "group", id=number, type="multinuc"))
            name = _multinuclear_name(node.relation)
            for nucleus in (left, right):
                elements[nucleus].attrib |= {"parent": number, "relname": name}
        else:
            elements.append(SubElement(body, "group", id=number, type="span"))
            nucleus, satellite = (left, right) if node.nuclearity == "NS" else (right, left)
            elements[nucleus].attrib |= {"parent": number, "relname": "span"}
            elements[satellite].attrib |= {"parent": str(nucleus + 1), "relname": node.relation}
    indent(root)
    return tostring(root, "unicode") + "\n"
