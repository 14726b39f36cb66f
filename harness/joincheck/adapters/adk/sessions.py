"""Sessions that outlive their runner."""

from typing import Any

from google.adk.events import Event
from google.adk.sessions import InMemorySessionService, Session

from joincheck.adapters.journal import Journal


class DurableSessions(InMemorySessionService):
    def __init__(self, journal: Journal) -> None:
        super().__init__()
        self._journal = journal

    async def create_session(self, **arguments: Any) -> Session:
        session = await super().create_session(**arguments)
        for event in self._journal.recovered:
            await super().append_event(session, event)
        return session

    async def append_event(self, session: Session, event: Event) -> Event:
        self._journal.append(event)
        return await super().append_event(session, event)


async def reloaded(session: Session) -> InMemorySessionService:
    """A fresh service that has only the session's JSON, as ADK's databases would."""
    saved = Session.model_validate_json(session.model_dump_json())
    service = InMemorySessionService()
    fresh = await service.create_session(
        app_name=saved.app_name, user_id=saved.user_id, session_id=saved.id, state=saved.state
    )
    for event in saved.events:
        await service.append_event(fresh, event)
    return service
