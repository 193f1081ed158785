"""The questions of the label route, which middleware wraps as it does any call of the model."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from langchain_core.messages import AIMessage, HumanMessage

from ...models.form import Form
from ...models.parsing.reading import Reading, read
from ...schemas.assistant import AssistantOptions
from ...schemas.errors import InputError
from ..core.run import Run
from .state import AssistantState
from .streamed_reply import StreamedReply, as_records
from .wrapping import Question, around_model

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool


@dataclass
class Asker:
    state: AssistantState
    run: Run[AssistantOptions]
    # What the route may call. A middleware that is shown them with the label may take some away.
    tools: "list[BaseTool]"

    def label(self, prompt: str, form: Form) -> str | None:
        reading = self._read(prompt, form, self.tools)
        return reading.label.id if reading and reading.label else None

    def fields(self, prompt: str, form: Form) -> dict[str, Any]:
        reading = self._read(prompt, form, [])
        return reading.fields if reading else {}

    def _read(self, prompt: str, form: Form, tools: "list[BaseTool]") -> Reading | None:
        run = self.run
        question = Question(run.model.chat_model(), [HumanMessage(prompt)], tools)

        def ask(changed: Question) -> AIMessage:
            names = [getattr(tool, "name", None) for tool in changed.tools]
            if {*names} - {tool.name for tool in tools} or "tool_choice" in changed.settings:
                raise InputError(
                    "A middleware adds tools or sets tool_choice, which needs a model that calls "
                    f"tools. {run.model.name} is picking from labels."
                )
            if tools:
                self.tools = changed.tools
            if changed.settings:
                plain = Question(changed.chat, changed.messages, [], changed.settings)
                return StreamedReply(self.state, run, question).whole(plain)
            model = None if changed.chat is question.chat else run.open(changed.chat)
            answer = run.ask(as_records(changed.messages), form, model=model)
            return AIMessage(answer.text if answer.status == "ok" else "")

        return read(around_model(self.state, run, question, ask).text, form)
