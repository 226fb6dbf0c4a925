-- Draws each shader file that is named, and prints "ok" and its pixels, or "error".
function love.load(paths)
  local pixels = love.image.newImageData(2, 2)
  pixels:mapPixel(function() return 1, 1, 1, 1 end)
  local white, canvas = love.graphics.newImage(pixels), love.graphics.newCanvas(8, 8)
  for _, path in ipairs(paths) do
    local ok, shader = pcall(love.graphics.newShader, io.open(path):read("*a"))
    if ok then
      love.graphics.setShader(shader)
      canvas:renderTo(function()
        love.graphics.clear(0, 0, 0, 1)
        love.graphics.draw(white, 0, 0, 0, 4, 4)
      end)
      print("ok " .. love.data.encode("string", "hex", canvas:newImageData():getString()))
    else
      print("error " .. shader:gsub("\n", " "))
    end
  end
  love.event.quit()
end

function love.errorhandler(message) print(message) end
