CHAPTERS := chapters/10-welcome.txt chapters/20-leave.txt
PARTS := $(CHAPTERS:chapters/%.txt=build/%.part)

build/handbook.txt: build $(PARTS)
	cat build/*.part > $@

build/%.part: chapters/%.txt
	awk -f render.awk terms.conf $< | sed 's/^/| /' > $@

build:
	mkdir build

clean:
	rm -rf build
