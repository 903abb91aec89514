import htrseg
from htrseg.cli import arguments as arg
from htrseg.cli.console import finish


def convert(
    inputs: arg.Inputs,
    output: arg.Output,
    formats: arg.Formats = None,
    package: arg.Package = None,
    images: arg.Images = None,
    workers: arg.Workers = None,
    device: arg.Device = None,
    shard: arg.Shard = "1/1",
    scheduler: arg.Scheduler = None,
    overwrite: arg.Overwrite = False,
) -> None:
    """Write PAGE, ALTO, HierText or JSON files in other formats."""
    with arg.running(
        images, workers, shard, device, overwrite, scheduler=scheduler, package=package
    ) as options:
        report = htrseg.convert(inputs, output, formats=formats or (), options=options)
    finish(report, output)
