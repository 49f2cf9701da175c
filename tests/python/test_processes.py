"""Threads, forks, workers, signals, and the driver's process."""

import multiprocessing
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
import sinebank

from sounds import RATE, tone

TIMEOUT_SECONDS = 300
shift = partial(sinebank.render, sample_rate=RATE, pitch=4)


@pytest.mark.parametrize(
    "work", [shift, partial(sinebank.notes, sample_rate=RATE), sinebank.Shifter(RATE).process]
)
def test_other_threads_run_meanwhile(work):
    audio, begin, has_run = tone(seconds=5), threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: begin.wait() and has_run.set())
    usual = sys.getswitchinterval()
    # The other thread now runs only if this one lets go of the GIL by itself.
    sys.setswitchinterval(TIMEOUT_SECONDS)
    try:
        other.start()
        begin.set()
        work(audio)
        assert has_run.is_set()
    finally:
        sys.setswitchinterval(usual)


def in_worker(job):
    shifter, audio = job
    return shift(audio), shifter.process(audio), sinebank.notes(audio, RATE)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_give_the_same_even_if_threads_were_rendering(method):
    jobs = [(sinebank.Shifter(RATE, pitch=-2), tone(note)) for note in (50, 55, 60)]
    with ThreadPoolExecutor(2) as threads:
        busy = threads.map(shift, [tone(seconds=0.05)] * 50)
        with multiprocessing.get_context(method).Pool(2) as pool:
            got = pool.map_async(in_worker, jobs).get(TIMEOUT_SECONDS)
        assert len({it.tobytes() for it in busy}) == 1
    np.testing.assert_equal(got, [in_worker(job) for job in jobs])


def test_a_fork_plays_a_large_swarm_on_threads_of_its_own():
    render = partial(shift, tone(seconds=0.1), swarm=40, device="cpu")
    _with_threads = sinebank.Shifter(RATE, swarm=40, device="cpu")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_equal(pool.apply_async(render).get(TIMEOUT_SECONDS), render())


def test_a_device_works_with_no_other_program_and_on_both_sides_of_a_fork(monkeypatch, tmp_path):
    monkeypatch.delenv("SINEBANK_DRIVER", raising=False)
    monkeypatch.setenv("SINEBANK_LOG", str(log := tmp_path / "status.log"))
    expected, shifters = shift(tone()), [sinebank.Shifter(RATE, pitch=4, device="opencl")]

    def check():
        log.write_text("")
        np.testing.assert_allclose(shift(tone(), device="opencl"), expected, atol=1e-4)
        assert '"state":"device"' in log.read_text()
        late = shifters[0].latency_samples
        got = shifters.pop().process(tone())
        np.testing.assert_allclose(got[late:], expected[:-late], atol=1e-4)

    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(TIMEOUT_SECONDS)
    assert child.exitcode == 0
    check()


def test_a_signal_ends_a_long_render():
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        # Whole, this would take hours.
        with pytest.raises(KeyboardInterrupt):
            sinebank.render(tone(seconds=2), RATE, stretch=100, swarm=256, device="cpu")
    finally:
        signal.signal(signal.SIGALRM, usual)
