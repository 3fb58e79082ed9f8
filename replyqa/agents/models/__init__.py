from replyqa.agents.models.access import ApiKey, User
from replyqa.agents.models.agent import Agent, AgentVersion, Language, Stage
from replyqa.agents.models.provider import Provider

__all__ = ["Agent", "AgentVersion", "ApiKey", "Language", "Provider", "Stage", "User"]
