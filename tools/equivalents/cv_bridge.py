"""The calls of cv_bridge that the nodes make, for the wheel environment only."""

import cv2
import numpy as np
from rosbags.image import image_to_cvimage
from sensor_msgs.msg import Image
from std_msgs.msg import Header


class CvBridge:
    def cv2_to_imgmsg(self, cvim, encoding, header=None):
        height, width = cvim.shape[:2]
        image = Image(header=header or Header(), height=height, width=width, encoding=encoding)
        image.step = cvim.nbytes // height
        image.data.frombytes(np.ascontiguousarray(cvim).data.cast("B"))
        return image

    def imgmsg_to_cv2(self, img_msg):
        return image_to_cvimage(img_msg)

    def compressed_imgmsg_to_cv2(self, cmprs_img_msg):
        return cv2.imdecode(np.frombuffer(cmprs_img_msg.data, np.uint8), cv2.IMREAD_UNCHANGED)
