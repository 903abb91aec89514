import pytest
from lxml import etree

SCHEMAS = {"page": "page-2013-07-15.xsd", "page2019": "page-2019-07-15.xsd", "alto": "alto-4-2.xsd"}


@pytest.fixture(scope="session")
def schema_errors(shared):
    """What the official schema has against a document, and references that lead nowhere."""
    folder = shared / "formats/schemas"

    class LocalXlink(etree.Resolver):
        def resolve(self, url, public_id, context):
            if url.endswith("xlink.xsd"):
                return self.resolve_filename(str(folder / "xlink.xsd"), context)

    parser = etree.XMLParser()
    parser.resolvers.add(LocalXlink())
    files = {**SCHEMAS, "alto4.4": "alto-4-4.xsd"}
    schemas = {name: etree.XMLSchema(etree.parse(folder / f, parser)) for name, f in files.items()}

    def errors(data, format):
        root = etree.fromstring(data)
        format = "alto4.4" if b"alto-4-3.xsd" in data else format  # which holds all of 4.3
        schemas[format].validate(root)
        references = " ".join(root.xpath("//@regionRef | //@REF | //@IDNEXT | //@TAGREFS")).split()
        dangling = set(references) - set(root.xpath("//@id | //@ID"))
        return {error.message for error in schemas[format].error_log} | dangling

    return errors


@pytest.fixture
def reread(tmp_path):
    """The page that these bytes hold."""
    from htrseg.formats import read

    def run(data):
        data = data.encode() if isinstance(data, str) else data
        path = tmp_path / ("page.json" if data.startswith(b"{") else "page.xml")
        path.write_bytes(data)
        return read(path)

    return run
