"""OME-XML, as a copy of its file needs it."""

from xml.dom import minidom
from xml.parsers.expat import ExpatError


def for_copy(xml: bytes, kept_pages: list[int]) -> bytes | None:
    """Describe a copy, of any name, with only these pages. None if the XML spans several files."""
    try:
        document = minidom.parseString(xml.rstrip(b"\0"))
    except ExpatError:
        return xml  # no reader can follow it, so it misleads none

    def named(name: str) -> list[minidom.Element]:
        return list(document.getElementsByTagNameNS("*", name))

    files = {link.firstChild.toxml().strip() for link in named("UUID") if link.firstChild}
    if len(files) > 1 or named("BinaryOnly"):
        return None
    obsolete = named("UUID")  # these would lead readers back to the original
    for root in named("OME"):
        if root.hasAttribute("UUID"):
            root.removeAttribute("UUID")
    for pixels in named("Pixels"):
        if pixels.getAttribute("Type") == "bit":
            pixels.setAttribute("Type", "uint8")
    numbers = {old: new for new, old in enumerate(kept_pages)}
    for image in named("Image"):
        runs = image.getElementsByTagNameNS("*", "TiffData")
        kept = [run for run in runs if int(run.getAttribute("IFD") or 0) in numbers]
        for run in (run for run in kept if run.hasAttribute("IFD")):
            run.setAttribute("IFD", str(numbers[int(run.getAttribute("IFD"))]))
        if runs and not kept:
            obsolete.append(image)
    for element in obsolete:
        if element.parentNode:
            element.parentNode.removeChild(element)
    return document.toxml("UTF-8")
