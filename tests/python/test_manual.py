import re
from pathlib import Path

import soundfile

from sounds import RATE, melody


def test_the_manuals_examples_run_in_order():
    manual = Path(__file__).parents[2] / "docs/python.md"
    examples = re.findall(r"```python\n(.*?)```", manual.read_text(), re.DOTALL)
    assert len(examples) >= 4
    Path("takes").mkdir()
    for name in ("voice.wav", "takes/one.wav"):
        soundfile.write(name, melody(57, 60, 64, 62), RATE)
    exec("\n".join(examples), {})
    assert Path("higher.wav").exists() and Path("takes/one.flac").exists()
