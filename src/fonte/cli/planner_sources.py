"""The live and simulated sources of `fonte planner train`: two environments each, and their own options."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from fonte.cli.common import show
from fonte.errors import FonteError, SourceError, UsageError
from fonte.planner import live, simulator
from fonte.planner.environment import Environment
from fonte.planner.replies import Replies
from fonte.planner.tasks import check_apart, read_tasks
from fonte.planner.training import Options

Source = tuple[Environment, Environment, Options]


def simulated(options: Options) -> Source:
    show("Training in the simulator: its queries and models are invented.", err=True)
    train, dev, _ = simulator.simulators()
    return train, dev, replace(options, **simulator.SCHEDULE)


@contextmanager
def called(
    tasks: Path, dev: Path | None, settings: Path | None, store: Path, cap: float | None, options: Options
) -> Iterator[Source]:
    if not dev:
        raise UsageError("--live also needs --dev, a file of other tasks.")
    train, held_out, models = read_tasks(tasks), read_tasks(dev), live.configured_models(settings, store)
    check_apart(train, held_out)
    if cap is None and any(model.input_price or model.output_price for model in models.values()):
        raise UsageError("These models have prices, so say with --cap how much this run may spend.")
    with closing(live.Pool(models, cap, Replies())) as pool:
        try:
            yield live.Live(pool, train), live.Live(pool, held_out), replace(options, **live.SCHEDULE)
        except (live.CapReached, SourceError) as error:
            advice = "Repeat the command with --resume to go on; no reply is paid for twice."
            raise FonteError(f"Training stopped. {error} {advice}") from None
        finally:
            calls = pool.journal.calls
            failed = sum(bool(call.failure) for call in calls)
            show(f"Spent {pool.spent:.6f}. New calls: {len(calls):,}, failed or cut short: {failed:,}.", err=True)
