"""From several people's spans to one answer an item, with probabilities, and an estimate of each person's quality."""

from crowdspan.aggregate.auto import CrowdModel
from crowdspan.aggregate.consensus import Consensus
from crowdspan.aggregate.methods import METHODS, Aggregation, aggregate

__all__ = ["METHODS", "Aggregation", "Consensus", "CrowdModel", "aggregate"]
