import pytest
from hypothesis import given
from hypothesis import strategies as st

pytestmark = pytest.mark.slow


@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=12), max_size=15))
def test_it_stays_in_bounds_and_returns_only_what_belongs_to_the_prefix(prompts):
    import torch

    from rhetograph.models.local.prefix_cache import PrefixCache

    def states(tokens):
        # Like real keys and values, each depends on every token before it.
        values = [hash(tuple(tokens[: end + 1])) for end in range(len(tokens))]
        return torch.tensor(values).view(1, 1, 1, -1, 1)

    cache = PrefixCache(limit=10 * 8)
    for tokens in prompts:
        cache.add(tokens, list(states(tokens).split(3, dim=3)))
        assert cache.size <= 10 * 8
        assert torch.equal(torch.cat(cache.find(tokens), dim=3), states(tokens[:10]))
        for other in prompts:
            if found := cache.find(other):
                known = torch.cat(found, dim=3)
                assert torch.equal(known, states(other[: known.shape[3]]))
