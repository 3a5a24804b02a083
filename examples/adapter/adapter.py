"""A command adapter for thinkyeval: JSON lines in, JSON lines out.

Keep main() and replace answer() with a call to your own assistant. As it
stands, answer() is a toy that goes by keywords, so the example needs no service.
Its two arguments name the tool that it calls and that tool's one parameter.
"""

import json
import sys


def answer(request):
    """Yields the events of one step, each as soon as it is known."""
    if request["steps"]:  # thinkyeval has answered our call
        result = request["steps"][-1]["calls"][0]["result"]
        yield {"type": "text", "text": f"The query is: {result}"}
        return
    focused = [p for p in request["scene"]["panels"] if p.get("focus")]
    if focused and "query" in request["ask"].lower():
        lookup = focused[0].get("context", {}).get("warmQueryLookup", "")
        tool, parameter = sys.argv[1:]
        yield {"type": "tool_call", "name": tool, "arguments": {parameter: lookup}}
    else:
        yield {"type": "text", "text": "Glad to help."}


def emit(event):
    print(json.dumps(event), flush=True)  # without the flush, words would wait in a buffer


def main():
    # Slow set-up, such as signing in, belongs before this line: it is not timed.
    emit({"type": "ready", "protocol": 1})
    for line in sys.stdin.buffer:
        try:
            for event in answer(json.loads(line)):
                emit(event)
        except Exception as error:
            emit({"type": "error", "message": repr(error), "retry": isinstance(error, OSError)})
            continue
        # Report what your assistant really used. The toy has no model, so it makes a count up.
        emit({"type": "usage", "input": len(line), "output": 10})
        emit({"type": "done"})


if __name__ == "__main__":
    main()
