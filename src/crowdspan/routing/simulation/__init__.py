"""Replaying recorded answers under every policy of Wang et al. and ours, with the reference as the expert."""

from crowdspan.routing.simulation.approaches import Scorer
from crowdspan.routing.simulation.results import Simulation
from crowdspan.routing.simulation.run import PAPER_SHARE, simulate

__all__ = ["PAPER_SHARE", "Scorer", "Simulation", "simulate"]
