"""The engine behind `hf:` models. All its modules but `files` and `template` import torch."""
