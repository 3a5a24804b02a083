"""Plays the benchmark's asks with Inspect AI: inspect_task.py BASE_URL CONCURRENCY.

It reads prefix.json and asks.json from the working folder, sends one request for
each ask, and exits 1 unless every reply picked the wanted tool.
"""

import json
import sys
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, get_model
from inspect_ai.scorer import CORRECT, INCORRECT, Score, accuracy, scorer
from inspect_ai.solver import solver
from inspect_ai.tool import ToolInfo

base_url, concurrency = sys.argv[1], int(sys.argv[2])
prefix = json.loads(Path("prefix.json").read_text())
asks = json.loads(Path("asks.json").read_text())
system = [ChatMessageSystem(content=m["content"]) for m in prefix["messages"][:-1]]
tools = [ToolInfo(**tool["function"]) for tool in prefix["tools"]]


@solver
def first_call():
    async def solve(state, generate):
        state.output = await get_model().generate(system + state.messages, tools=tools)
        return state

    return solve


@scorer(metrics=[accuracy()])
def picked():
    async def score(state, target):
        called = [call.function for call in state.output.message.tool_calls or []]
        return Score(value=CORRECT if called == [target.text] else INCORRECT)

    return score


dataset = [Sample(input=ask["ask"], target=ask["must_pick"]) for ask in asks]
(log,) = eval(
    Task(dataset=dataset, solver=first_call(), scorer=picked()),
    model="openai-api/mock/mock",
    model_base_url=base_url,
    model_args={"api_key": "unused", "stream": False, "strict_tools": False},
    max_connections=concurrency,
    max_samples=concurrency,
    # Everything that can be turned off is, even the storing of samples.
    display="none",
    ctl_server=False,
    log_samples=False,
    log_realtime=False,
    log_model_api=False,
    log_buffer=len(asks),
    score_display=False,
)
if log.status != "success" or log.results.scores[0].metrics["accuracy"].value != 1:
    sys.exit(f"not every ask passed: {log.error or log.results}")
