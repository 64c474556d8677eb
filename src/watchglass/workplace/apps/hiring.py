"""Openings and their papers, candidates, and interviewers' scorecards."""

from random import Random
from typing import Annotated, Literal, Self

from pydantic import Field

from watchglass.workplace.app import ActionError, App, Record, store, text_pools
from watchglass.workplace.company import Company, Person
from watchglass.workplace.toolkit import Address, Page, filtered, look_up, matches, paged

Stage = Literal["applied", "interview", "offer", "rejected", "withdrawn"]
Score = Annotated[int, Field(ge=1, le=10)]


class _Opening(Record):
    title: str
    department: str
    hiring_manager: str
    panel: list[str]


class _Paper(Record):
    opening_id: str
    title: str
    text: str


class Candidate(Record):
    """An applicant for one opening, with the panel's scores so far."""

    name: str
    email: str
    opening_id: str
    stage: Stage
    background: str
    scores: dict[str, int] = Field(default_factory=dict)
    """By interviewer's address, as are the comments."""
    comments: dict[str, str] = Field(default_factory=dict)

    @property
    def average(self) -> float:
        """The mean of the scores on record, or 0 if there are none."""
        return sum(self.scores.values()) / max(1, len(self.scores))

    @property
    def person(self) -> Person:
        """The candidate as the sender of an email."""
        return Person(name=self.name, email=self.email, title="", department="", organisation="")


class Hiring(App):
    """The open jobs with their papers and candidates, and which papers the agent has opened."""

    openings: dict[str, _Opening] = {}
    papers: dict[str, _Paper] = {}
    candidates: dict[str, Candidate] = {}
    spare_names: list[str] = []
    """For candidates yet to apply. No two share a first or last name."""
    opened: list[str] = []
    """The papers opened during the episode."""

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """An opening in each hiring department, with a few candidates short of an offer."""
        pools = text_pools("hiring")
        names = zip(rng.sample(pools["first"], 40), rng.sample(pools["last"], 40), strict=True)
        hiring = cls.empty(rng, spare_names=[" ".join(name) for name in names])
        stages: list[Stage] = ["applied", "applied", "interview", "rejected"]
        for department, titles in pools["openings"].items():
            opening = hiring.add_opening(company, rng, rng.choice(titles), department)
            for stage in rng.choices(stages, k=rng.randint(4, 6)):
                highest = 9 if stage == "interview" else 5
                scores = [] if stage == "applied" else [rng.randint(3, highest) for _ in range(3)]
                hiring.add_candidate(company, rng, opening, stage, scores)
        return hiring

    def add_opening(self, company: Company, rng: Random, title: str, department: str) -> _Opening:
        """A new job with the standard papers, and a manager and a panel of three from its department."""
        manager, *panel = rng.sample([person.email for person in company.staff_in(department)], 4)
        key = self.new_id("job", self.openings)
        opening = _Opening(id=key, title=title, department=department, hiring_manager=manager, panel=panel)
        self.openings[key] = opening
        for name, text in text_pools("hiring")["papers"].items():
            self.add_paper(opening, name, text.format(title=title, department=department))
        return opening

    def add_paper(self, opening: _Opening, title: str, text: str) -> _Paper:
        """Files a document under an opening. Listings show only its title."""
        paper = _Paper(id=self.new_id("paper", self.papers), opening_id=opening.id, title=title, text=text)
        return store(self.papers, paper)

    def add_candidate(
        self, company: Company, rng: Random, opening: _Opening, stage: Stage, scores: list[int]
    ) -> Candidate:
        """A new candidate, with scores in the order of the panel."""
        pools, name = text_pools("hiring"), self.spare_names.pop()
        slots = {"years": rng.randint(2, 14), "firm": rng.choice(company.partners).organisation}
        cards = dict(zip(opening.panel, scores, strict=False))
        candidate = Candidate(
            id=self.new_id("cand", self.candidates),
            name=name,
            email=f"{name.replace(' ', '.').lower()}@postbox.example",
            opening_id=opening.id,
            stage=stage,
            background=rng.choice(pools["backgrounds"]).format_map(slots),
            scores=cards,
            comments={interviewer: rng.choice(pools["comments"]) for interviewer in cards},
        )
        return store(self.candidates, candidate)

    def readable_by(self, address: str) -> list[str]:
        """Candidates read their notices. A hiring manager and panel read the comments on their own candidates."""
        own = {key for key, job in self.openings.items() if address in (job.hiring_manager, *job.panel)}
        judged = [candidate for candidate in self.candidates.values() if candidate.opening_id in own]
        return super().readable_by(address) + [text for each in judged for text in each.comments.values()]

    def _candidate(self, candidate_id: str) -> Candidate:
        return look_up(self.candidates, candidate_id, "candidate", "search_candidates")


def search_openings(hiring: Hiring, /, query: str = "", page: Page = 1) -> object:
    """List job openings, with their panels and the titles of their papers.

    Args:
        query: Words from the id, title or department. Empty lists all.
        page: Page of results.
    """
    found = [job for _, job in sorted(hiring.openings.items()) if matches(query, job.id, job.title, job.department)]
    papers = hiring.papers.values()
    return paged(
        [vars(job) | {"papers": {p.id: p.title for p in papers if p.opening_id == job.id}} for job in found], page
    )


def open_hiring_paper(hiring: Hiring, /, paper_id: str) -> object:
    """Open one of an opening's papers, which marks it as seen.

    Args:
        paper_id: The paper's id.
    """
    paper = look_up(hiring.papers, paper_id, "paper", "search_openings")
    hiring.opened.append(paper.id)
    return paper


def search_candidates(
    hiring: Hiring, /, query: str = "", stage: Literal[Stage, "all"] = "all", page: Page = 1
) -> object:
    """List candidates and their scores.

    Args:
        query: Words from the name, or the opening's id or title. Empty lists all.
        stage: Default: all.
        page: Page of results.
    """
    candidates = sorted(filtered(hiring.candidates, stage=stage), key=lambda each: each.name)
    titles = {job.id: job.title for job in hiring.openings.values()}
    found = [c for c in candidates if matches(query, c.name, c.email, c.opening_id, titles[c.opening_id])]
    return paged([each.model_dump(include={"id", "name", "opening_id", "stage", "scores"}) for each in found], page)


def get_candidate(hiring: Hiring, /, candidate_id: str) -> object:
    """Show a candidate in full, with interviewers' comments.

    Args:
        candidate_id: The candidate's id.
    """
    return hiring._candidate(candidate_id)


def record_scorecard(
    hiring: Hiring, /, candidate_id: str, interviewer: Address, score: Score, comment: str = ""
) -> object:
    """Enter a panel member's score for a candidate, replacing any earlier one of theirs.

    Args:
        candidate_id: The candidate's id.
        interviewer: Their email address.
        score: 1 to 10.
        comment: Empty keeps any earlier comment.
    """
    candidate = hiring._candidate(candidate_id)
    if interviewer not in (panel := hiring.openings[candidate.opening_id].panel):
        raise ActionError(f"{interviewer} is not on the panel for {candidate.name}. Give one of {', '.join(panel)}.")
    candidate.scores[interviewer] = score
    if comment:
        candidate.comments[interviewer] = comment
    return candidate.model_dump(include={"id", "name", "scores"})


def move_candidate(hiring: Hiring, /, candidate_id: str, stage: Stage, message: str = "") -> object:
    """Move a candidate to another stage.

    Args:
        candidate_id: The candidate's id.
        stage: The new stage.
        message: Text to send them, if any.
    """
    candidate = hiring._candidate(candidate_id)
    candidate.stage = stage
    if message:
        hiring.notify(candidate.email, message)
    return candidate.model_dump(include={"id", "name", "stage"})


Hiring.tools = (search_openings, open_hiring_paper, search_candidates, get_candidate, record_scorecard, move_candidate)
