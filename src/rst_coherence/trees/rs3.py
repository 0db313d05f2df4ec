"""The XML format of RSTTool and rstWeb (.rs3, and .rs4 without its secondary edges)."""

import re
from collections import defaultdict
from collections.abc import Mapping
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from rst_coherence.trees.binarise import Part, binarise
from rst_coherence.trees.relations import is_span, relation_class
from rst_coherence.trees.tree import Edu, Node, Tree, TreeError

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    """On one line, and without the control characters that XML cannot hold."""
    return " ".join(_NOT_XML.sub(" ", text).split())


def read_rs3(text: str, relations: Mapping[str, str] | None = None) -> Tree:
    root = _parse_xml(text)
    segments = root.findall("body/segment")
    elements = [*segments, *root.findall("body/group")]
    if not segments:
        raise TreeError("there is no segment, so no tree.")
    kinds = defaultdict(set)
    for declared in root.findall("header/relations/rel"):
        kinds[declared.get("name", "").casefold()].add(declared.get("type"))
    order, children = _bottom_up(elements)
    spans = {segment: (index, index + 1) for index, segment in enumerate(segments)}
    nodes: list[Node] = []

    def part(child: Element, is_nucleus: bool) -> Part:
        name = child.get("relname") or "span"
        relation = "" if is_span(name) else relation_class(name, relations)
        return Part(*spans[child], is_nucleus, relation, name)

    def is_member(child: Element, group: Element) -> bool:
        """Whether a child is inside a group, rather than a satellite of it."""
        name = (child.get("relname") or "span").casefold()
        kind = kinds.get(name, {"multinuc"} if group.get("type") == "multinuc" else {"rst"})
        both_ways = len(kind) > 1 and group.get("type") != "multinuc"
        return group.tag == "group" and (is_span(name) or ("multinuc" in kind and not both_ways))

    for element in order:
        members = [part(c, True) for c in children[element] if is_member(c, element)]
        satellites = [part(c, False) for c in children[element] if not is_member(c, element)]
        if element.tag == "segment":
            members = [Part(*spans[element], True)]
        if not members:
            raise TreeError(f"group {element.get('id')} is empty.")
        nodes += binarise(members + satellites)
        everything = members + satellites
        spans[element] = min(p.start for p in everything), max(p.end for p in everything)
    edus = (Edu(" ".join("".join(segment.itertext()).split())) for segment in segments)
    return Tree(tuple(edus), tuple(nodes))


def _parse_xml(text: str) -> Element:
    try:
        root: Element = fromstring(text.lstrip())
    except ParseError as error:
        raise TreeError(f"not well-formed XML ({error}).") from None
    except DefusedXmlException:
        raise TreeError("XML entity definitions are not read; remove them.") from None
    return root


def _bottom_up(elements: list[Element]) -> tuple[list[Element], dict[Element, list[Element]]]:
    by_id = {element.get("id"): element for element in elements}
    if len(by_id) < len(elements):
        raise TreeError("two elements have the same id.")
    children: dict[Element, list[Element]] = defaultdict(list)
    order = [element for element in elements if not element.get("parent")]
    if len(order) > 1:
        raise TreeError(
            f"{len(order)} parts are not attached to each other; join them in one tree."
        )
    for element in elements:
        if (parent := element.get("parent")) and parent not in by_id:
            raise TreeError(f"element {element.get('id')} has parent {parent}, which is missing.")
        if parent:
            children[by_id[parent]].append(element)
    for element in order:  # grows as it goes
        order += children[element]
    if len(order) < len(elements):
        raise TreeError("some elements are their own ancestors.")
    return order[::-1], children


def write_rs3(tree: Tree) -> str:
    root = Element("rst")
    declared, body = SubElement(SubElement(root, "header"), "relations"), SubElement(root, "body")
    elements = [SubElement(body, "segment", id=str(i + 1)) for i in range(len(tree.edus))]
    for element, edu in zip(elements, tree.edus, strict=True):
        element.text = xml_text(edu.text)
    used = set()
    for node, (left, right) in zip(tree.nodes, tree.children, strict=True):
        number, multinuclear = str(len(elements) + 1), node.nuclearity == "NN"
        # A name may be of both types, but then a satellite of a multinuclear group is ambiguous.
        name = f"{node.relation}-mn" if multinuclear else node.relation
        used.add((name, "multinuc" if multinuclear else "rst"))
        elements.append(
            SubElement(body, "group", id=number, type="multinuc" if multinuclear else "span")
        )
        nucleus, other = (right, left) if node.nuclearity == "SN" else (left, right)
        elements[nucleus].attrib |= {"parent": number, "relname": name if multinuclear else "span"}
        parent = number if multinuclear else str(nucleus + 1)
        elements[other].attrib |= {"parent": parent, "relname": name}
    for name, kind in sorted(used):
        SubElement(declared, "rel", name=name, type=kind)
    indent(root)
    return tostring(root, "unicode") + "\n"
