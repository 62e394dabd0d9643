"""editor.py WARPGLASS: plays an editor, with debugpy's client of the Debug Adapter Protocol.

Each line of input is a request, [command, arguments], or the name of an event to wait for. Each is
answered with a line of JSON. The first line has the path of the protocol's schema, and the last
every message that the adapter sent.
"""

import json
import queue
import subprocess
import sys
from pathlib import Path

import debugpy
from debugpy.common import messaging


class Recorder(messaging.JsonIOStream):
    messages = []  # noqa: RUF012

    def read_json(self, decoder=None):
        message = super().read_json(decoder)
        self.messages.append(json.loads(json.dumps(message)))
        return message


class Listener:
    events = queue.Queue()

    def event(self, event):
        self.events.put(event)


def answer(channel, order):
    if isinstance(order, str):
        while (event := Listener.events.get(timeout=60)).event != order:
            continue
        return event.body
    try:
        return channel.request(*order)
    except messaging.MessageHandlingError as error:
        return {"failed": error.reason}


def say(value):
    print(json.dumps(value), flush=True)


say(str(next(Path(debugpy.__file__).parent.rglob("debugProtocol.json"))))
command = [sys.argv[1], "debug", "--dap"]
adapter = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
channel = messaging.JsonMessageChannel(Recorder.from_process(adapter), Listener())
channel.start()
for line in sys.stdin:
    say(answer(channel, json.loads(line)))
channel.request("disconnect", {})
say({"status": adapter.wait(timeout=60), "messages": Recorder.messages})
