"""The predictive autoencoder and classical conditioning."""
