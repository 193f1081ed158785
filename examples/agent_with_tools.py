"""A LangChain agent with Rhetograph's tools. Its model must be able to call tools.

python examples/agent_with_tools.py openai:gpt-5.4-mini
"""

import sys

from langchain.agents import create_agent
from langchain_core.messages import ToolMessage

from rhetograph.graphs import get_tools
from rhetograph.models import load_model

DRAFT = "Everyone in town buys this tonic, so it must work."


def main(model: str) -> None:
    agent = create_agent(
        load_model(model),
        get_tools(model=model),
        system_prompt="You are an editor. Check a draft's reasoning with your tools, then mend it.",
    )
    messages = agent.invoke({"messages": [("user", f"Edit this draft: {DRAFT}")]})["messages"]
    for message in messages:
        # The model read a short text. The whole result is here for your own code.
        if isinstance(message, ToolMessage) and message.artifact:
            print(f"{message.name} ran {message.artifact['scheme']}: {message.artifact['status']}")
    print(messages[-1].text)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
