"""Area and timing in the standard cells of a user's library, before layout."""
