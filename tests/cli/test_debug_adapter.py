"""`debug --dap`, driven by debugpy's client. All that it sends must fit the protocol's schema."""

import json
import os
import subprocess
from pathlib import Path

import jsonschema
import pytest
from debugging import SOURCE, line, program
from harness import PROGRAMS, WARPGLASS, missing, warpglass

THREAD = {"threadId": 1}


class Editor:
    def __init__(self):
        python = os.environ.get("WARPGLASS_PYTHON") or missing("debugpy, in WARPGLASS_PYTHON")
        command = [python, PROGRAMS / "debug/editor.py", WARPGLASS]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.schema = json.loads(Path(self.hear()).read_text())
        self.abilities = self.ask("initialize", adapterID="warpglass")
        self.wait("initialized")

    def hear(self):
        return json.loads(self.process.stdout.readline())

    def wait(self, order):
        print(json.dumps(order), file=self.process.stdin, flush=True)
        return self.hear()

    def ask(self, command, **arguments):
        return self.wait([command, arguments])

    def break_at(self, mark, **options):
        source = {"path": str(PROGRAMS / SOURCE)}
        points = [{"line": line(mark), **options}]
        return self.ask("setBreakpoints", source=source, breakpoints=points)["breakpoints"][0]

    def launch(self, subject, **options):
        self.ask("launch", program=str(program()), args=[subject], **options)
        self.ask("configurationDone")

    def move(self, command, reason):
        """Gives the line at which it then stops."""
        self.ask(command, **THREAD)
        assert self.wait("stopped")["reason"] == reason
        return self.ask("stackTrace", **THREAD)["stackFrames"][0]["line"]

    def parts(self, whole):
        found = self.ask("variables", variablesReference=whole["variablesReference"])
        return {variable["name"]: variable for variable in found["variables"]}

    def value(self, text):
        return self.ask("evaluate", expression=text, frameId=1, context="repl")["result"]

    def close(self):
        self.process.stdin.close()
        ending = self.hear()
        assert (self.process.wait(), ending["status"]) == (0, 0)
        for message in ending["messages"]:
            name = message.get("command") or message["event"]
            name = name[0].upper() + name[1:] + message["type"].title()
            name = name if message.get("success", True) else "ErrorResponse"
            jsonschema.Draft4Validator(self.schema | {"$ref": f"#/definitions/{name}"}).validate(
                message
            )
        return ending["messages"]


def output(messages, category):
    bodies = [message["body"] for message in messages if message.get("event") == "output"]
    return "".join(body["output"] for body in bodies if body["category"] == category)


def test_an_editor_stops_looks_and_steps_both_ways():
    editor = Editor()
    assert editor.abilities["supportsStepBack"]
    point = editor.break_at("call", condition="i == 5")
    editor.launch("values")
    assert editor.wait("breakpoint")["breakpoint"]["verified"]
    assert editor.wait("stopped")["hitBreakpointIds"] == [point["id"]]
    assert editor.ask("threads")["threads"][0]["name"] == "thread (5,0,0) of block (0,0,0)"

    scopes = {scope["name"]: scope for scope in editor.ask("scopes", frameId=1)["scopes"]}
    variables = editor.parts(scopes["Locals"])
    assert editor.parts(variables["point"])["colour"]["value"] == "GREEN"
    assert editor.parts(editor.parts(variables["tile"])["[1]"])["[2]"]["value"] == "10"
    assert editor.parts(scopes["Arguments"])["n"]["type"] == "int"
    assert editor.value("lanes i").splitlines()[7] == "(7,0,0) 7"
    assert "no nothing" in editor.ask("evaluate", expression="nothing", frameId=1)["failed"]
    assert "not supported" in editor.ask("restartFrame", frameId=1)["failed"]

    assert editor.move("stepIn", "step") == line("measure")
    assert editor.move("stepOut", "step") == line("call")
    assert editor.move("next", "step") == line("scale")
    assert editor.move("reverseContinue", "breakpoint") == line("call")
    assert editor.move("stepBack", "step") == line("call") - 1
    editor.value("thread 9")
    assert editor.wait("stopped")["reason"] == "goto" and editor.value("i") == "9"

    editor.ask("setBreakpoints", source={"path": str(PROGRAMS / SOURCE)}, breakpoints=[])
    editor.ask("continue", **THREAD)
    assert editor.wait("exited") == {"exitCode": 0}
    editor.wait("terminated")
    assert output(editor.close(), "stdout") == "last 0\n"


def test_an_editor_watches_and_hears_of_findings():
    editor = Editor()
    assert "failed" not in (editor.ask("setExceptionBreakpoints", filters=[]) or {})
    editor.launch("overflow", stopOnEntry=True)
    assert editor.wait("stopped")["reason"] == "entry"
    watched = editor.ask("dataBreakpointInfo", name="out[200]", frameId=1)
    editor.ask("setDataBreakpoints", breakpoints=[{"dataId": watched["dataId"]}])
    editor.move("continue", "data breakpoint")
    assert editor.value("threadIdx.x") == "2"
    assert editor.move("continue", "exception") == line("overflow")
    assert "error: write of 4 bytes out of bounds" in output(editor.close(), "stderr")


def test_an_editor_pauses_a_running_kernel_or_sets_a_breakpoint_in_it():
    editor = Editor()
    editor.launch("spin")
    editor.wait("output")
    assert editor.move("pause", "pause") == line("spin")
    editor.ask("continue", **THREAD)
    editor.break_at("spin")
    assert editor.wait("stopped")["reason"] == "breakpoint"
    editor.close()


@pytest.mark.parametrize("text", ["Content-Length: 3\r\n\r\nabc", "Hello\r\n\r\n", "x" * 5000])
def test_what_is_no_message_ends_it_with_one_line(text):
    done = warpglass("debug", "--dap", input=text)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (125, "", 1)
