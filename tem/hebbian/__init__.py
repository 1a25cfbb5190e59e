"""TEM with Hebbian memory: Whittington et al. (2020), "The Tolman-Eichenbaum Machine"."""
