-- Saves an Ardour project with two stereo tracks: "wet", with Sinebank and a pitch curve, and "dry".
-- Arguments: folder, sample rate, then a sample and a pitch for each point of the curve.

AudioEngine:set_backend("None (Dummy)", "", "")
local session = assert(create_session(arg[1], "song", tonumber(arg[2])))
local order, normal = ARDOUR.PresentationInfo.max_order, ARDOUR.TrackMode.Normal
local wet = session:new_audio_track(2, 2, nil, 1, "wet", order, normal, true):front()
session:new_audio_track(2, 2, nil, 1, "dry", order, normal, true)

local insert = ARDOUR.LuaAPI.new_plugin(session, "Sinebank", ARDOUR.PluginType.VST3, "")
assert(not insert:isnil(), "Ardour did not find Sinebank")
assert(wet:add_processor_by_index(insert, 0, nil, true) == 0)

local plugin = insert:to_insert():plugin(0)
local function parameter(name)
    for index = 0, plugin:parameter_count() - 1 do
        if plugin:parameter_label(index) == name then
            return index
        end
    end
    error("no parameter is called " .. name)
end

local curve = ARDOUR.LuaAPI.plugin_automation(insert, parameter("Pitch"))
for index = 3, #arg, 2 do
    curve:add(Temporal.timepos_t(tonumber(arg[index])), tonumber(arg[index + 1]), false, false)
end

session:save_state("", false, false, false, false, false)
close_session()
