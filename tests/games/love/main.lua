-- Plays the scene that the command line names. check.py puts melody.ogg and melody.wav beside this file.
-- A scene starts its sound, and may return a function to call on each frame.
local scenes = {}

-- One seek comes before the daemon is killed, and one after.
function scenes.seek()
    local music = love.audio.newSource("melody.ogg", "stream")
    local seeks = {{from_s = 2, to_s = 20}, {from_s = 26, to_s = 5}}
    music:play()
    return function()
        if seeks[1] and music:tell() >= seeks[1].from_s then
            local to_s = table.remove(seeks, 1).to_s
            music:seek(to_s)
            assert(math.abs(music:tell() - to_s) < 0.25, "tell() does not agree with seek()")
        end
    end
end

function scenes.filters()
    local low = love.audio.newSource("melody.wav", "static")
    local high = low:clone()
    assert(low:setFilter({type = "lowpass", volume = 0.8, highgain = 0.05}))
    assert(high:setFilter({type = "highpass", volume = 1, lowgain = 0.1}))
    low:setPosition(-2, 0, -1)
    high:setPosition(3, 0, 0)
    high:setPitch(1.25)
    love.audio.play(low, high)
end

-- The dry sound is lowered, so that the effect is most of what is measured.
local function play_through(effect)
    assert(love.audio.isEffectsSupported())
    assert(love.audio.setEffect("effect", effect))
    local music = love.audio.newSource("melody.wav", "static")
    assert(music:setFilter({type = "lowpass", volume = 0.3, highgain = 1}))
    assert(music:setEffect("effect", {type = "lowpass", volume = 1, highgain = 0.5}))
    music:setPosition(0, 0, -1)
    music:play()
end

function scenes.reverb()
    play_through({type = "reverb", decaytime = 1.2, gain = 0.6})
end

function scenes.echo()
    play_through({type = "echo", delay = 0.15, tapdelay = 0.1, feedback = 0.3})
end

local on_frame

function love.load(arguments)
    on_frame = scenes[arguments[1]]()
end

function love.update()
    if on_frame then
        on_frame()
    end
    love.timer.sleep(0.002)
end
