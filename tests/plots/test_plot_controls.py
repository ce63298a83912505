"""Live controls, in a real kernel."""

import base64

import pytest
from jupyter_client.manager import start_new_kernel

from tsvm_lib import plots

WIDGET = "application/vnd.jupyter.widget-view+json"
LIVE = """
import matplotlib.pyplot as plt
from tsvm_lib import plots

def draw(C=10.0):
    figure, ax = plots.panels(size=(1, 1))
    ax.set_title(str(1 / C))

plots.live(draw, C=[0.0, 1.0, 10.0])
assert not plt.get_fignums()
"""


@pytest.fixture(scope="module")
def run():
    """Run code in a kernel, as a front end or a batch runner would, and return its messages."""
    manager, client = start_new_kernel(startup_timeout=120)

    def run(code, front_end=True):
        messages = []
        reply = client.execute_interactive(
            code, allow_stdin=front_end, output_hook=messages.append, timeout=120
        )
        assert reply["content"]["status"] == "ok", reply["content"]
        return messages

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def shown(messages):
    return [m["content"]["data"] for m in messages if m["msg_type"] == "display_data"]


def test_a_batch_run_gets_one_picture_and_no_widget(run):
    messages = run(LIVE, front_end=False)
    (output,) = shown(messages)
    assert base64.b64decode(output["image/png"]).startswith(b"\x89PNG")
    assert WIDGET not in output
    assert not [m for m in messages if m["msg_type"].startswith("comm")]


def test_a_slider_redraws_and_survives_a_failure(run):
    (output,) = shown(run(LIVE))
    assert base64.b64decode(output["image/png"]).startswith(b"\x89PNG")
    run(f"""
from ipywidgets.widgets.widget import _instances
slider, message, image = _instances["{output[WIDGET]["model_id"]}"].children
first = bytes(image.value)
assert slider.value == 10
slider.value = 0.0
assert "ZeroDivisionError" in message.value and bytes(image.value) == first
slider.value = 1.0
assert message.value == "" and bytes(image.value) != first
assert not plt.get_fignums()
""")


@pytest.mark.parametrize(
    ("draw", "choices", "message"),
    [
        (lambda C: None, [], "at least one choice"),
        (lambda C=5: None, [1, 2], "not among its choices"),
        (lambda C: None, [1, 2], "must make a new"),
    ],
)
def test_bad_input_names_the_cause(draw, choices, message):
    with pytest.raises(ValueError, match=message):
        plots.live(draw, C=choices)
