"""The problems without a grid that courses teach with."""

from gridlab.problems.textbook import (
    baird,
    bandit,
    blackjack,
    car_rental,
    forest,
    gambler,
    left_or_right,
    long_walk,
    racing_car,
    recycling_robot,
    river_swim,
    short_corridor,
    student,
)

PROBLEMS = {
    "racing-car": racing_car.PROBLEM,
    "student": student.PROBLEM,
    "recycling-robot": recycling_robot.PROBLEM,
    "forest": forest.PROBLEM,
    "river-swim": river_swim.PROBLEM,
    "bandit": bandit.PROBLEM,
    "left-or-right": left_or_right.PROBLEM,
    "gambler": gambler.PROBLEM,
    "car-rental": car_rental.PROBLEM,
    "blackjack": blackjack.PROBLEM,
    "random-walk-1000": long_walk.PROBLEM,
    "baird": baird.PROBLEM,
    "short-corridor": short_corridor.PROBLEM,
}
