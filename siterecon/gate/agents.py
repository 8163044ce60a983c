"""Whether a User-Agent is an honest name for the policy's agent."""

from siterecon.formats.user_agent import claims_to_be, well_known_crawler
from siterecon.model.crawlers import is_well_known
from siterecon.model.gate import Overstep
from siterecon.model.messages import msg

_MAX_QUOTED = 200


def why_misnamed(user_agent: str, agent: str) -> str | None:
    quoted = user_agent[:_MAX_QUOTED]
    if not claims_to_be(user_agent, agent):
        return msg("The scraper goes by {quoted!r}, and the policy's agent is {agent}.", quoted=quoted, agent=agent)
    borrowed = well_known_crawler(user_agent)
    if borrowed and not is_well_known(agent):
        return msg("The scraper goes by {quoted!r}, which claims to be {name}.", quoted=quoted, name=borrowed)
    return None


def misnaming(user_agent: str) -> Overstep:
    """Posing as a well-known crawler is worse than leaving out the agent's name."""
    borrowed = well_known_crawler(user_agent)
    if borrowed:
        return Overstep(f"poses as {borrowed}")
    return Overstep("unnamed")
