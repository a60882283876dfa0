-- Plays the scene that the command line names. check.py puts melody.ogg and melody.wav beside this file.
-- A scene starts its sound, and returns what to do later, as a list of {seconds, function}.
local scenes = {}

-- One seek comes before the daemon is killed, and one after.
function scenes.seek()
    local music = love.audio.newSource("melody.ogg", "stream")
    local function seek(to_s)
        music:seek(to_s)
        assert(math.abs(music:tell() - to_s) < 0.25, "tell() does not agree with seek()")
    end
    music:play()
    return {{2, function() seek(20) end}, {8, function() seek(5) end}}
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
    return {}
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
    return {}
end

function scenes.reverb()
    return play_through({type = "reverb", decaytime = 1.2, gain = 0.6})
end

function scenes.echo()
    return play_through({type = "echo", delay = 0.15, tapdelay = 0.1, feedback = 0.3})
end

local steps, started_s

function love.load(arguments)
    steps = scenes[arguments[1]]()
    started_s = love.timer.getTime()
end

function love.update()
    if steps[1] and love.timer.getTime() - started_s >= steps[1][1] then
        table.remove(steps, 1)[2]()
    end
    love.timer.sleep(0.004)
end
