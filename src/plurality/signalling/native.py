"""Compiles `game.step` whole: play, gradient and Adam as one graph.

On the CPU the graph becomes a shared library that is kept on disk, so a later job neither traces nor
imports the compiler. PyTorch has no public names for these calls yet, which is why its version is pinned.
"""

import hashlib
import os
import shlex
import warnings
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import torch
from filelock import FileLock
from torch import Tensor
from torch.utils._pytree import tree_flatten, tree_leaves, tree_map, tree_unflatten

from plurality.settings import InputError
from plurality.signalling import game
from plurality.signalling.game import Batch, Player
from plurality.signalling.settings import GameSettings

Step = Callable[[Player, Player, Batch], Tensor]
Arguments = tuple[Player, Player, Batch]

ADVICE = "PLURALITY_COMPILE=0 runs the game uncompiled."

OPTIONS = {
    "cpp.threads": 1,
    "cpp.vec_isa_ok": True,  # a failed probe would silently leave a slow library in the cache
    "cpp.enable_floating_point_contract_flag": "fast",  # fused multiply-adds
    "cpp.use_decompose_tanh": True,  # by way of exp: several times faster, and exact to about 1e-7
    "epilogue_fusion": False,  # slower here than a loop of its own after each product
    "aot_inductor.precompile_headers": False,
    "aot_inductor.enable_line_tables": False,
}

# Read on import, so that a library is named after the code that is running even if the files change later.
_MODULES = ("agent", "arena", "game", "lstm", "native", "products", "weights")
_SOURCE = b"".join(Path(__file__).with_name(f"{module}.py").read_bytes() for module in _MODULES)


def cpu_has_bfloat16() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def compile_step(settings: GameSettings, precision: torch.dtype, example: Arguments) -> Step:
    """The step for arguments shaped like `example`."""
    if example[0].statistics.is_cuda:
        graph = torch.compile(_trace(settings, precision, example), fullgraph=True, dynamic=False)
        return lambda *arguments: graph(*_tensors(*arguments))[0]
    library = library_path(settings, precision, example)
    if not library.exists():
        library.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(library.with_suffix(".lock")):  # a second job waits for the first one's work
            if not library.exists():
                # Checked and then renamed into place, so that no file of a killed job is ever used.
                unchecked = library.with_suffix(".unchecked")
                _build(_trace(settings, precision, example), tree_leaves(example), unchecked)
                check(_load(unchecked), partial(game.step, settings, precision), example)
                unchecked.replace(library)
    return _load(library)


def check(compiled: Step, plain: Step, example: Arguments) -> None:
    """Refuses a compiled step whose gradients are not the plain step's: compilers have bugs at odd shapes.

    Rounding can tip a sampled symbol and so change a game. Hence the wide margin, and the several tries.
    """
    random = torch.Generator().manual_seed(0)
    for _ in range(5):
        batch = example[2]._replace(uniform=torch.rand(example[2].uniform.shape, generator=random))
        gradients = []
        for step in (compiled, plain):
            sender, receiver = tree_map(torch.clone, example[:2])
            step(sender, receiver, batch)
            gradients.append(
                [sender.encoder.mean, sender.head.mean, receiver.encoder.mean, receiver.head.mean]
            )
        if all(found.dist(true) <= 0.5 * true.norm() for found, true in zip(*gradients, strict=True)):
            return
    raise InputError(f"With these settings the C++ compiler gives wrong results. {ADVICE}")


def library_path(settings: GameSettings, precision: torch.dtype, example: Arguments) -> Path:
    """Named after everything that decides the library's machine code."""
    recipe = (
        settings.model_dump(exclude={"learning_rate", "precision"}),  # these reach the step as arguments
        precision,
        [(tensor.shape, tensor.dtype) for tensor in tree_leaves(example)],
        torch.__version__,
        sorted(torch.cpu.get_capabilities().items()),
    )
    key = hashlib.sha256(_SOURCE + repr(recipe).encode()).hexdigest()[:32]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "plurality" / "signalling" / f"{key}.so"


def _load(library: Path) -> Step:
    runner = torch._C._aoti.AOTIModelContainerRunnerCpu(str(library), 1)
    return lambda *arguments: runner.run(_tensors(*arguments))[0].clone()


def _tensors(sender: Player, receiver: Player, batch: Batch) -> list[Tensor]:
    """As `tree_leaves` gives them, which is too slow to call at every step."""
    players = [(*own.encoder, *own.head, own.statistics) for own in (sender, receiver)]
    return [*players[0], *players[1], *batch]


def _trace(settings: GameSettings, precision: torch.dtype, example: Arguments) -> torch.fx.GraphModule:
    from torch.fx.experimental.proxy_tensor import make_fx

    tensors, structure = tree_flatten(example)

    def flat_step(*tensors: Tensor) -> tuple[Tensor]:
        return (game.step(settings, precision, *tree_unflatten(tensors, structure)),)

    return make_fx(flat_step, tracing_mode="fake")(*tensors)


def _build(graph: torch.fx.GraphModule, tensors: list[Tensor], library: Path) -> None:
    from unittest.mock import patch

    from torch._inductor import aot_compile
    from torch._inductor.cpp_builder import BuildOptionsBase
    from torch._inductor.utils import fresh_cache

    from plurality.signalling.arena import one_arena
    from plurality.signalling.products import direct_products

    def quoted_folders(options: BuildOptionsBase) -> list[str]:
        return [shlex.quote(folder) for folder in options._libraries_dirs]

    with (
        fresh_cache(),
        one_arena(),
        direct_products() if cpu_has_bfloat16() else nullcontext(),
        torch.no_grad(),
        warnings.catch_warnings(action="ignore", category=FutureWarning),
        patch.object(BuildOptionsBase, "get_libraries_dirs", quoted_folders),  # torch trips on spaces there
    ):
        try:
            built = aot_compile(graph, tuple(tensors), options=OPTIONS)
        except RuntimeError as error:
            error.add_note(f"The game could not be compiled. {ADVICE}")
            raise
        with library.open("wb") as file:
            file.write(Path(str(built)).read_bytes())
            file.flush()
            os.fsync(file.fileno())
