"""Small documents whose right readings and patches can be worked out by hand."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from lxml import etree

from htrseg.errors import InputError
from htrseg.formats import fit_to_image, read, read_pages, reading, serialize, sniff, write
from htrseg.page import Glyph, Line, Page, Region, Word

PAGE = """<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15">
<Metadata><Creator>a person</Creator></Metadata>
<Page imageFilename="a.jpg" imageWidth="200" imageHeight="100">
<ReadingOrder><OrderedGroup id="o"><RegionRefIndexed index="2" regionRef="note"/>
<RegionRefIndexed index="1" regionRef="picture"/><RegionRefIndexed index="0" regionRef="table"/>
</OrderedGroup></ReadingOrder>
<TextRegion id="note" type="marginalia"><Coords points="0,0 9,0 9,9"/>
<TextLine id="n" custom="abbrev {offset:0; length:2;} structure {type:gloss;}">
<Coords points="1,1 51,1 51,11"/><Baseline points="1,9 51,9"/>
<Word id="w"><Coords points="1,1 9,1 9,9"/><TextEquiv><Unicode>né</Unicode></TextEquiv></Word>
<TextEquiv><Unicode>né</Unicode></TextEquiv></TextLine>
<TextEquiv><Unicode>né</Unicode></TextEquiv></TextRegion>
<ImageRegion id="picture"><Coords points="0,0 9,0 9,9"/></ImageRegion>
<TableRegion id="table"><TableCell id="cell">
<TextLine id="b" custom="readingOrder {index:1;}"><TextEquiv><Unicode>two</Unicode></TextEquiv>
</TextLine>
<TextLine id="a" custom="readingOrder {index:0;}"><TextEquiv><Unicode>one</Unicode></TextEquiv>
</TextLine></TableCell></TableRegion></Page></PcGts>"""

ALTO = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v2#">
<Description><MeasurementUnit>mm10</MeasurementUnit></Description><Layout>
<Page ID="p" WIDTH="2000" HEIGHT="1000"><PrintSpace><TextBlock ID="b">
<TextLine HPOS="100" VPOS="200" WIDTH="500" HEIGHT="50" BASELINE="240">
<String CONTENT="a" WC="0.5"/><SP/><String CONTENT="hy" WC="1"/><HYP CONTENT="-"/></TextLine>
<TextLine HPOS="101" VPOS="303" WIDTH="500" HEIGHT="50"><String CONTENT="phen"/></TextLine>
</TextBlock></PrintSpace></Page>
<Page ID="q"><TextBlock><TextLine><String CONTENT="overleaf"/></TextLine></TextBlock></Page>
</Layout></alto>"""

XML_FORMATS = ["page", "page2019", "alto"]


def box(left, top, right, bottom):
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)


def values(data, path):
    return etree.fromstring(data).xpath(path)


def recognized_page():
    glyphs = [Glyph(text=sign, polygon=box(5, 5, 9, 20), confidence=0.5) for sign in "<&"]
    words = [
        Word(text="<&", polygon=box(5, 5, 40, 20), confidence=0.25, glyphs=glyphs),
        Word(text="ſ𝔞", polygon=box(50, 5, 90, 20)[:3], confidence=0.75),
    ]
    line = Line(text="<& ſ𝔞", polygon=box(5, 5, 90, 20), words=words, confidence=0.9, score=1e-05)
    line.baseline, line.kind = np.array([[5.0, 18], [90, 17]]), "Main {a;b}:c"
    plain = Line(text="two  spaces", polygon=box(5, 30, 90, 50), confidence=0.0, score=0.0)
    plain.baseline = np.array([[5.0, 45], [90, 45]])
    region = Region(polygon=box(0, 0, 99, 60), kind="heading", lines=[line, plain])
    return Page(width=100, height=80, image_name="a.jpg", regions=[region])


def content(item):
    if isinstance(item, list):
        return [content(part) for part in item]
    if isinstance(item, np.ndarray):
        return item.tolist()
    if hasattr(item, "__dict__"):
        return {key: content(v) for key, v in vars(item).items() if key not in ("id", "source")}
    return item


def awkward_page():
    lines = [
        Line(id="1 st", text="bell\x07 \ud800", polygon=box(-5, -5, 20, 9), confidence=1.5),
        Line(id="same", baseline=np.array([[0.0, 50], [40, 50]]), score=float("nan")),
        Line(id="same", text="nowhere", words=[Word(text="stale")]),
        Line(id="l1", polygon=np.array([[1.0, 1], [np.nan, 2], [8, 8]]), kind="\x00"),
    ]
    return Page(image_name="C:\\scans\\a.tif", regions=[Region(id="same", lines=lines), Region()])


def test_page_is_read_in_reading_order(reread):
    page = reread(PAGE)
    assert page.text == "one\ntwo\nné"
    assert [(region.id, region.kind) for region in page.regions] == [
        ("cell", ""),
        ("note", "marginalia"),
    ]
    assert page.lines[2].kind == "gloss"


def test_alto_boxes_hyphens_and_level_baselines(reread):
    line = reread(ALTO).lines[0]
    assert (line.text, line.confidence) == ("a hy-", 0.75)
    assert line.polygon.tolist() == box(100, 200, 600, 250).tolist()
    assert line.baseline.tolist() == [[100, 240], [600, 240]]


@pytest.mark.parametrize("format", [*XML_FORMATS, "json"])
def test_a_round_trip_keeps_everything(format, reread):
    again = reread(serialize(recognized_page(), format))
    assert content(again) == content(recognized_page())


@pytest.mark.parametrize("format", XML_FORMATS)
@pytest.mark.parametrize("page", [Page(), awkward_page(), recognized_page()])
def test_fresh_files_are_valid(page, format, schema_errors):
    assert not schema_errors(serialize(page, format), format)


@pytest.mark.parametrize("format", XML_FORMATS)
def test_awkward_lines_are_mended_not_dropped(format, reread):
    page = reread(serialize(awkward_page(), format))
    assert page.image_name == "a.tif"
    assert [line.text for line in page.lines] == ["bell", "", "nowhere", ""]
    assert len({line.id for line in page.lines}) == 4
    assert page.lines[0].polygon.tolist() == box(0, 0, 20, 9).tolist()
    assert page.lines[0].baseline.tolist() == [[0, 6], [20, 6]]
    assert page.lines[1].polygon.tolist() == box(0, 39, 40, 53).tolist()  # as high as the first
    assert not page.lines[2].words


def test_fresh_page_xml_states_its_order_three_times():
    data = serialize(recognized_page(), "page")
    assert values(data, "//@regionRef") == values(data, "//*[local-name()='TextRegion']/@id")
    assert values(data, "//@custom")[0] == "readingOrder {index:0;} structure {type:heading;}"
    assert None in etree.fromstring(data).nsmap


def test_new_text_takes_stale_words_and_offsets_with_it(reread):
    page = pickle.loads(pickle.dumps(reread(PAGE)))
    page.regions[1].lines[0] = replace(page.lines[2], text="new")
    data = serialize(page)
    assert values(data, "//*[@id='n']/@custom") == ["structure {type:gloss;}"]
    assert values(data, "//*[@id='note']//*[local-name()='Unicode']/text()") == ["new", "new"]
    assert values(data, "//@id") == ["o", "note", "n", "picture", "table", "cell", "b", "a"]


def test_new_regions_leave_pictures_and_metadata(reread):
    page = reread(PAGE)
    page.regions = recognized_page().regions
    data = serialize(page)
    assert values(data, "/*/*[2]/*/@id") == ["picture", "table", "r1"]
    assert values(data, "//@regionRef") == ["r1", "table", "picture"]
    assert b"a person" in data


def test_a_patch_keeps_the_files_unit_version_and_other_pages(reread):
    page = fit_to_image(reread(ALTO), 200, 100)
    np.testing.assert_allclose(page.lines[0].polygon, box(10, 20, 60, 25))
    page.lines[0].text, page.lines[0].words = "x", [Word(text="x", polygon=box(11, 21, 30, 24))]
    page.lines[0].confidence = 0.125
    data = serialize(page)
    assert values(data, "//@CONTENT") == ["x", "phen", "overleaf"]
    assert values(data, "//@HPOS") == ["100", "110", "101"]
    assert values(data, "//*[@ID='p']/@WIDTH") == ["2000"]
    assert b"ns-v2#" in data and b"mm10" in data
    assert reread(data).lines[0].confidence == 0.125


def test_old_alto_is_raised_to_hold_a_polygon(reread):
    page = reread(ALTO)
    page.lines[1].polygon = box(1, 2, 30, 40)[:3]
    data = serialize(page)
    assert b"ns-v2#" not in data
    assert content(reread(data)) == content(page)


def test_pages_of_a_volume_are_not_lost(tmp_path):
    (path := tmp_path / "volume.xml").write_text(ALTO)
    with pytest.raises(InputError, match="first of 2"):
        serialize(read(path), "txt")
    assert [serialize(page, "txt") for page in read_pages(path)] == [
        b"a hy-\nphen\n",
        b"overleaf\n",
    ]


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (Page(width=100, height=200), "EXIF"),
        (Page(width=100, height=100), "another image"),
        (Page(unit="mm10"), "no page size"),
    ],
)
def test_xml_that_cannot_fit_is_refused(page, cause):
    with pytest.raises(InputError, match=cause):
        fit_to_image(page, 400, 200)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_declared_encodings_and_windows_line_ends(encoding, reread, tmp_path):
    text = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\n{PAGE}'
    page = reread(text.replace("\n", "\r\n").encode(encoding))
    assert content(page) == content(reread(serialize(page))) == content(reread(PAGE))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (PAGE[:400], "not well-formed"),
        ("", "not well-formed"),
        ("<mets/>", "<mets>"),
        ("<alto/>", "no Page"),
        (ALTO.replace("mm10", "cm"), "unit is 'cm'"),
        ('{"format": "htrseg-page", "version": 1, "unit": "px", "regions": []}', "unit is 'px'"),
        (PAGE.replace("1,9 51,9", "1,9 51"), "line 9: Baseline"),
        (ALTO.replace('"101"', '"10,1"'), "HPOS"),
        ('<!DOCTYPE PcGts [<!ENTITY e "é">]>' + PAGE.replace("é", "&e;"), "entities"),
        ('{"format": "htrseg-page", "version": 2}', "newer"),
        ('{"format": "htrseg-page", "version": 1, "regions": [{"polygon": [1]}]}', "polygon"),
    ],
)
def test_bad_files_name_their_cause(data, cause, reread):
    with pytest.raises(InputError, match=cause):
        reread(data)


def test_size_is_bounded(reread, monkeypatch):
    monkeypatch.setattr(reading, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="larger"):
        reread(PAGE)


def test_json_version_1_stays_readable(reread):
    page = reread("""{"format": "htrseg-page", "version": 1, "width": 9, "regions": [{"lines": [
        {"text": "a", "score": 0.5, "baseline": [[1, 2], [3, 4]], "words": [{"text": "a"}]}]}]}""")
    line = page.lines[0]
    assert (page.width, line.score, line.words[0].text) == (9, 0.5, "a")
    assert line.baseline.tolist() == [[1, 2], [3, 4]]


def test_the_suffix_or_the_pages_own_format_is_written(reread, tmp_path):
    folder, page = tmp_path / "out", reread(serialize(recognized_page(), "alto"))
    for name in ("a.xml", "b.JSON", "c.txt"):
        write(page, folder / name)
    write(recognized_page(), folder / "d.xml")
    (folder / "e.xml").write_text("<mets/>")
    assert [sniff(path) for path in sorted(folder.iterdir())] == [
        "alto",
        "json",
        None,
        "page",
        None,
    ]
    with pytest.raises(InputError, match="name a format"):
        write(page, folder / "f.doc")
