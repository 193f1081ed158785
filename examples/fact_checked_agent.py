"""A LangChain agent whose answers are checked against a library, and sent back once if refuted.

rhetograph library add town examples/library
python examples/fact_checked_agent.py openai:gpt-5.4-mini
"""

import sys

from langchain.agents import create_agent

from rhetograph.graphs import FactCheckMiddleware
from rhetograph.models import load_model

# The notes are wrong: the council's report counts 41 shops.
QUESTION = "Put my notes into one full sentence: Mill Street, 90 shops."


def main(model: str) -> None:
    checker = FactCheckMiddleware(evidence=["town"], on_refuted="retry")
    agent = create_agent(load_model(model), middleware=[checker])
    result = agent.invoke({"messages": [{"role": "user", "content": QUESTION}]})
    print(result["messages"][-1].text)
    checked = result["fact_check"]
    print(f"\nSent back: {checked['retried']}.", [each["label"] for each in checked["claims"]])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
