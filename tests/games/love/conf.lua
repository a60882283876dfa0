-- The scenes need no window.
function love.conf(settings)
    settings.window = false
    for _, name in ipairs({"window", "graphics", "joystick", "video"}) do
        settings.modules[name] = false
    end
end
