import { contextBridge, ipcRenderer } from "electron";
import { channels, type Desktop, type Notice, noticeChannel } from "../shared/channels.ts";

const desktop: Desktop = {
  async invoke(channel, request) {
    if (!channels.includes(channel)) {
      return { error: { errorCode: "NOT_ALLOWED", message: `channel "${channel}" is not allowed` } };
    }
    return ipcRenderer.invoke(channel, request);
  },
  listen(listener) {
    // The event would hand ipcRenderer itself to the page.
    ipcRenderer.on(noticeChannel, (_event, notice: Notice) => listener(notice));
  },
};

contextBridge.exposeInMainWorld("desktop", desktop);
