# make check-games    runs real games and tools with and without Foley, and compares their sound; ONLY=love picks

.PHONY: check-games

# Debian's own Python is the one that has python3-numpy.
check-games: all
	@tests/setup.sh games
	@PATH="$(CURDIR)/build/private/bin:$$PATH:/usr/games" /usr/bin/python3 -B tests/games/check.py $(B) $(ONLY)
