"""An animal's or an agent's path, choices and learning."""
