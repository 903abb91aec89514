import htrseg
from htrseg.cli import arguments as arg
from htrseg.cli.console import finish


def convert(
    inputs: arg.Inputs,
    output: arg.Output,
    formats: arg.Formats = None,
    images: arg.Images = None,
    workers: arg.Workers = None,
    device: arg.Device = None,
    shard: arg.Shard = "1/1",
    overwrite: arg.Overwrite = False,
) -> None:
    """Write PAGE, ALTO, HierText or JSON files in other formats."""
    with arg.running(images, workers, shard, device, overwrite) as options:
        report = htrseg.convert(inputs, output, formats=formats or (), options=options)
    finish(report, output)
