#!/usr/bin/env bash
# Makes the seeds for one of the fuzzers of daemon/decode in FOLDER, and its dictionary in FOLDER.dict. Each seed is a
# small file from a real encoder. Usage: decode_seeds.sh chunks|ogg|tags|decoder FOLDER
set -euo pipefail
mkdir -p "$2"
printf '"%s"\n' RIFF RIFX RF64 WAVE FORM AIFC 'fmt ' data ds64 SSND 'cue ' smpl OggS OpusHead fLaC ID3 TAG APETAGEX \
    LOOPSTART= LOOPLENGTH= LOOPEND= '\xff\xff\xff\xff' >"$2.dict"
cd "$2"

tone() {
    sox -R -V1 -n -r "${RATE:-8000}" "$@" synth "${SECONDS_LONG:-0.02}" sine 440 gain -6
}

chunks() {
    for type in wav aiff aifc au w64; do
        tone -b 16 "plain.$type"
        tone -b 16 -t "$type" - | cat >"piped.$type"
    done
    tone -b 16 padded.caf # sox pads the header to 4 KiB, which is more than the fuzzer takes
    (head -c 52 padded.caf; tail -c +4081 padded.caf) >plain.caf
    tone -B -b 16 big.wav
    tone -b 24 -c 3 extensible.wav
    tone -e ima-adpcm adpcm.wav
}

ogg() {
    tone -b 16 -t wav - | oggenc -Q -s 1 -q -1 --skeleton -c LOOPSTART=10 - >skeleton.ogg
    tone -b 16 -t wav - | opusenc --quiet --serial 2 --padding 0 --comment LOOPEND=0:00.01 - one.opus
    tone -b 16 source.wav
    flac -sf --ogg --serial-number=3 --no-padding source.wav -o one.oga
    cat one.oga one.opus one.opus >chain.ogg
}

tags() {
    printf 'LOOPSTART=48000\nLOOPLENGTH=100' >frames
    printf 'loop-start=0:01.500\nLoop_End=1:02:03' >clock
    printf 'WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x003F\nLOOPEND=1.5' >mask
}

decoder() {
    chunks
    ogg
    flac -sf --no-padding -b 64 -T LOOPSTART=10 source.wav -o one.flac
    cat one.flac one.flac >joined.flac
    SECONDS_LONG=0.3 tone -b 16 -t wav - | lame --quiet -b 32 --tv TXXX=LOOPSTART=10 --tt title - one.mp3
    RATE=16000 SECONDS_LONG=0.3 tone -b 16 -c 2 -t wav - | lame --quiet -b 16 -t - bare.mp3
    cat one.mp3 bare.mp3 >joined.mp3
}

case $1 in
chunks) chunks ;;
ogg) ogg ;;
tags) tags ;;
decoder) decoder ;;
esac
