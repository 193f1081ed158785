"""`FactCheckMiddleware`: an agent's answer, checked against evidence."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NotRequired, get_args

from langchain.agents.middleware import AgentMiddleware, AgentState, hook_config
from langchain.agents.middleware.types import OmitFromInput, PrivateStateAttr
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables.config import run_in_executor
from langgraph.runtime import Runtime

from ..nodes.assistant.answer_check import FactCheck, check_answer, note_on
from ..nodes.core.prompting import override_folders, render
from ..retrieval.sources.opening import open_sources
from ..schemas.errors import InputError, unknown
from ..schemas.state.base import Json
from .building import build

OnRefuted = Literal["annotate", "retry"]


class FactCheckState(AgentState[Any]):
    fact_check: NotRequired[Annotated[FactCheck | None, OmitFromInput]]
    fact_check_retried: NotRequired[Annotated[bool, PrivateStateAttr]]


class FactCheckMiddleware(AgentMiddleware[FactCheckState, Any, Any]):
    """For `create_agent`: finds the claims of the final answer, and verifies each of them.

    Code adds the verdicts and their citations to the answer, and puts them in the result as
    `fact_check`. With `on_refuted="retry"`, an answer with a refuted claim first goes back to the
    model with the citations, once a run.

    `evidence` names libraries or online sources, and `sources` are LangChain retrievers. The
    encoders do the checking unless `model` names a language model. `options` are those that
    `claims` and `verify` share.
    """

    state_schema = FactCheckState

    def __init__(
        self,
        evidence: str | Sequence[str] = (),
        *,
        sources: Sequence[Any] = (),
        on_refuted: OnRefuted = "annotate",
        model: str | BaseChatModel | None = None,
        **options: Any,
    ) -> None:
        super().__init__()
        if on_refuted not in get_args(OnRefuted):
            raise unknown("on_refuted", on_refuted, get_args(OnRefuted))
        self._retries = on_refuted == "retry"
        shared: Json = {"model": model, "checkpointer": False} | options
        self._claims = build("claims", **shared)
        self._verify = build("verify", evidence=evidence, sources=sources, **shared)
        binding = self._verify.binding
        if not open_sources(dict(binding.defaults)["evidence"], binding.resources.sources):
            raise InputError("FactCheckMiddleware has nothing to search. Give evidence or sources.")

    def before_agent(self, state: FactCheckState, runtime: Runtime[Any]) -> Json:
        return {"fact_check": None, "fact_check_retried": False}

    async def abefore_agent(self, state: FactCheckState, runtime: Runtime[Any]) -> Json:
        return self.before_agent(state, runtime)

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: FactCheckState, runtime: Runtime[Any]) -> Json | None:
        answer = state["messages"][-1]
        is_prose = isinstance(answer, AIMessage) and not answer.tool_calls and answer.text.strip()
        # A note would break an answer in JSON.
        if not is_prose or state.get("structured_response") is not None:
            return None
        checked = check_answer(answer.text, self._claims.invoke, self._verify.invoke)
        checked["retried"] = state.get("fact_check_retried", False)
        note = note_on(checked)
        update: Json = {"fact_check": checked, "messages": [_noted(answer, note)] if note else []}
        refuted = any(each["label"] == "refuted" for each in checked["claims"])
        if self._retries and refuted and not checked["retried"]:
            folders = override_folders(self._verify.binding.resources.prompts)
            request = render("assistant/correct", {"verdicts": note}, folders)
            update["messages"].append(HumanMessage(request, name="fact_check"))
            update |= {"fact_check_retried": True, "jump_to": "model"}
        return update

    @hook_config(can_jump_to=["model"])
    async def aafter_agent(self, state: FactCheckState, runtime: Runtime[Any]) -> Json | None:
        return await run_in_executor(None, self.after_agent, state, runtime)


def _noted(answer: Any, note: str) -> AIMessage:
    given, note = answer.content, f"\n\n{note}"
    content = given + note if isinstance(given, str) else [*given, {"type": "text", "text": note}]
    return answer.model_copy(update={"content": content})
