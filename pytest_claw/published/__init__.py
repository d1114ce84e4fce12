"""The two published task formats, turned into ours."""
